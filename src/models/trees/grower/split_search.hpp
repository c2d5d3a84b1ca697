#pragma once

#include <array>
#include <vector>

#include "trees/grower/criterion.hpp"
#include "trees/grower/sampling.hpp"

namespace wearcast::trees {

struct SplitChoice {
  /// In the criterion's unit; 0 if there is no split.
  double gain = 0;
  BinSplit split;
  /// The feature's position in the histogram.
  std::size_t position = 0;
  /// The feature's place in the order in which the node tries them.
  std::size_t turn = 0;

  bool beats(const SplitChoice& other) const {
    return gain > other.gain || (gain == other.gain && turn < other.turn);
  }
};

/// Finds a node's best split.
class SplitSearch {
 public:
  SplitSearch(const Criterion& criterion, const Targets& targets, const GrowthSettings& settings,
              std::size_t tree)
      : criterion_(criterion), targets_(targets), settings_(settings), tree_(tree) {}

  struct Node {
    const Histogram& histogram;
    const RowTotals& total;
    NodePath path;
    OutputBounds bounds;
  };
  struct Feature {
    std::uint32_t index;
    std::size_t position;
    std::size_t turn;
    const FeatureBins* bins;
  };

  /// Of equal gains, the feature with the first turn wins. Within it, the first split that sends missing
  /// values right wins, or else the first that sends them left.
  SplitChoice best_of(const Node& node, std::span<const Feature> features);

 private:
  void improve(const Node& node, const Feature& feature, SplitChoice& best);
  /// Categories are sorted by the criterion's `output`.
  void list_filled_bins(const Histogram& histogram, const Feature& feature, std::size_t output);
  void try_cuts(const Node& node, const Feature& feature, SplitChoice& best);
  void add_up_left_sides(const Histogram& histogram, std::size_t position, bool missing_left);
  /// The last bin on the left of a random cut, after one of the filled bins from `first` and before `end`.
  int draw_cut(const Node& node, const Feature& feature, std::size_t first, std::size_t end) const;
  void apply_rules(const Node& node, const Feature& feature, std::size_t first, std::size_t end);
  BinSplit describe(const Feature& feature, std::size_t last, bool missing_left) const;

  const Criterion& criterion_;
  const Targets& targets_;
  const GrowthSettings& settings_;
  std::size_t tree_;
  /// By feature, the most that it can gain.
  std::vector<double> bounds_;
  /// The bins with rows, in the order in which they join the left side.
  std::array<std::uint8_t, 256> filled_{};
  std::size_t filled_count_ = 0;
  std::array<std::int64_t, LeftSides::kStride> left_words_{};
  std::array<double, LeftSides::kStride> left_rows_{};
  std::vector<double> left_sums_;
  std::array<double, LeftSides::kStride> gains_{};
};

}  // namespace wearcast::trees
