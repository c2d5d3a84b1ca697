#pragma once

#include <span>
#include <vector>

#include "trees/routes.hpp"

namespace wearcast {

/// A tree made ready to score tiles of binned rows. Its upper levels use the grower's routing kernel.
class TileTree {
 public:
  /// Each of the tree's thresholds is an edge of `bins`.
  TileTree(const Tree& tree, std::span<const FeatureBins> bins);

  void add_outputs(const std::uint8_t* tile, std::span<double> totals) const;

 private:
  /// A node for the levels below. A leaf leads to itself.
  struct Step {
    std::uint32_t column_offset = 0;
    std::uint32_t left = 0;
    WrappedThreshold goes_right;
    /// A position in `right_sets_` instead, or -1.
    std::int32_t set = -1;
  };

  void add_lower_levels(const std::uint8_t* tile, const std::uint8_t* slots, std::span<double> totals) const;

  std::vector<Routes> upper_levels_;
  std::vector<std::uint32_t> node_of_slot_;
  /// Empty if the upper levels are the whole tree.
  std::vector<Step> steps_;
  std::vector<CategorySet> right_sets_;
  /// By slot without steps, and by node with them.
  std::vector<double> outputs_;
};

}  // namespace wearcast
