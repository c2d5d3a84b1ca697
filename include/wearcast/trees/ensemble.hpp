#pragma once

#include <bitset>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "wearcast/features/design.hpp"

namespace wearcast {

/// A feature has at most this many bins or categories, so that one byte holds any of them or a missing value.
inline constexpr std::size_t kMostBins = 255;

/// The threshold of a split that separates missing values from all others.
inline constexpr double kAboveAll = std::numeric_limits<double>::max();

using CategorySet = std::bitset<256>;

struct Node {
  /// -1 in a leaf.
  std::int32_t feature = -1;
  /// The left child. The right one follows it.
  std::uint32_t left = 0;
  /// A leaf's output, or a numeric split's threshold: values up to it go left.
  double value = 0;
  /// In a split on categories, the position in `Tree::left_categories`; else -1.
  std::int32_t categories = -1;
  bool missing_left = false;
  /// Training rows, each as often as it was drawn.
  std::int64_t rows = 0;

  bool is_leaf() const { return feature < 0; }
  bool operator==(const Node&) const = default;
};

struct Tree {
  /// Level by level, from the root.
  std::vector<Node> nodes;
  std::vector<CategorySet> left_categories;

  bool operator==(const Tree&) const = default;
};

struct Ensemble {
  double base = 0;
  /// Whether the trees' outputs are averaged, as in a forest, rather than added.
  bool averaged = false;
  std::vector<Tree> trees;
  /// By feature, the squared error that its splits removed. Averaged trees each count for 1 in all.
  std::vector<double> gains;

  /// The prediction, given the sum of the outputs of the first `tree_count` trees.
  double finish(double total, std::size_t tree_count) const {
    return base + (averaged ? total / static_cast<double>(tree_count) : total);
  }
  /// By feature; they add up to 1 unless there is no split.
  std::vector<double> importances() const;

  bool operator==(const Ensemble&) const = default;
};

/// Adds each tree's output for each row to `totals`, one tree after another. Given `wanted`, other rows may
/// be skipped. Throws an input error if the trees use more thresholds of one feature than training can have
/// given.
void add_outputs(std::span<const Tree> trees, const Design& design, std::span<double> totals,
                 const RowMask* wanted = nullptr);

}  // namespace wearcast
