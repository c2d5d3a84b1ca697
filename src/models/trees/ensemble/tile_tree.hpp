#pragma once

#include <span>
#include <vector>

#include "trees/grower/routes.hpp"

namespace wearcast::trees {

/// Bins whose edges are the trees' thresholds, so that comparing bins is comparing values.
std::vector<FeatureBins> bins_of_thresholds(std::span<const Tree> trees, const Design& design);

/// A tree made ready to score tiles of binned rows. Its upper levels use the grower's routing kernel.
class TileTree {
 public:
  /// Each of the tree's thresholds is an edge of `bins`.
  TileTree(const Tree& tree, std::span<const FeatureBins> bins);

  /// Adds to the `rows` of one output, or of all if the tree has shares.
  void add_outputs(const std::uint8_t* tile, Predictions& totals, std::size_t output, RowRange rows) const;
  /// Scores every tile of a rank's binned rows.
  void add_outputs(const BinnedRows& rows, Predictions& totals, std::size_t output) const;

 private:
  /// A node, for the walk below the upper levels. A leaf leads to itself.
  struct Step {
    std::uint32_t column_offset = 0;
    std::uint32_t left = 0;
    WrappedThreshold goes_right;
    /// In a split on categories, a position in `right_sets_`; else -1.
    std::int32_t set = -1;
  };

  void add_lower_levels(const std::uint8_t* tile, const std::uint8_t* slots, std::span<Buffer<double>> totals,
                        RowRange rows) const;

  std::vector<Routes> upper_levels_;
  std::vector<std::uint32_t> node_of_slot_;
  /// Empty if the upper levels are the whole tree.
  std::vector<Step> steps_;
  std::vector<CategorySet> right_sets_;
  /// For each of the tree's outputs: by slot without steps, and by node with them.
  std::vector<std::vector<double>> outputs_;
};

}  // namespace wearcast::trees
