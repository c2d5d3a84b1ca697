#pragma once

#include <optional>

#include "trees/grower/row_records.hpp"
#include "trees/grower/rows_in_place.hpp"
#include "trees/grower/sampling.hpp"
#include "trees/grower/split_search.hpp"

namespace wearcast::trees {

/// With more features than this, and a third or fewer tried per node, only those get a histogram.
inline constexpr std::size_t kFewFeatures = 16;

/// Sizes that decide how the work is done, and never what the tree is.
struct GrowerLimits {
  /// Rows stay in place while a level has at most `slots` nodes, or throughout trees of at most `depth`
  /// levels, provided that a level's histograms fit `level_bytes`.
  std::size_t slots = 16;
  std::size_t depth = 8;
  std::size_t level_bytes = std::size_t{8} << 20;
  /// At deeper levels, nodes are taken in batches with histograms of about this size, depth first. Batches
  /// are eight times as large where ranks must add up their histograms.
  std::size_t batch_bytes = std::size_t{256} << 10;
  /// With fewer rows than this on a rank, filling the root anew is faster than deriving it.
  std::size_t rows_per_frontier_node = 400;
  /// Adding up one feature's histogram over the ranks costs about as much as routing this many rows on all of
  /// them.
  std::size_t rows_per_histogram = 64;
};

/// The bins and targets of all ranks' rows, as each rank would hold them.
struct RowCopy {
  double ranks = 1;
  double rows = 0;
  double features = 0;
  /// Of the targets.
  double channels = 2;

  double bytes() const { return rows * (2 * features + 12 + 6 * channels); }
  /// Whether the copy is small, or no larger than a rank's share of the features as doubles.
  bool fits_every_rank() const;
  /// Whether trees of this depth grow faster if each rank takes some features of all rows.
  bool pays_by_feature(double depth, const GrowerLimits& limits = {}) const;
  /// Whether a forest grows faster if each rank takes whole trees.
  bool pays_by_tree(double depth, double trees) const;
};

struct GrownNode {
  RowTotals total;
  NodePath path = 1;
  /// With no gain, the node is a leaf.
  SplitChoice choice;
  /// The left child; the right one follows it.
  std::size_t left = 0;
  /// A leaf's output. A loss may replace it.
  double output = 0;
  OutputBounds bounds;
  /// Where the rank's rows of this node are: a slot while rows stay in place, and then a range of records.
  std::size_t slot = 0;
  RowRange records;

  bool is_leaf() const { return choice.gain == 0; }
};

/// Grows trees on histograms of integers, and every rank ends with the same nodes. Each rank searches a range
/// of the features. In a tall table, it fills all histograms from its own rows, and the ranks add them up. A
/// table of few rows or many features is instead copied to all ranks, and each fills just the histograms that
/// it searches.
class Grower {
 public:
  /// Collective. Set `follow_rows` to use `add_outputs`: every row is then taken down to its leaf.
  Grower(Communicator comm, const BinnedRows& rows, std::span<const FeatureBins> bins,
         GrowthSettings settings, bool follow_rows, GrowerLimits limits = {});

  /// Collective. Parents come before their children. `tree` decides the random subsets of features. Targets
  /// whose digits are rounded need `follow_rows`.
  std::vector<GrownNode>& grow(const Targets& targets, const Criterion& criterion, std::size_t tree);
  /// Adds the output of each row's leaf, in the last tree grown.
  void add_outputs(std::span<double> totals) const;
  /// Each row's leaf in the last tree grown, as a position among its nodes.
  void find_leaves(Buffer<std::int32_t>& leaves) const;
  /// Collective. Like `add_outputs`, for the last tree's targets, which have one channel. Outputs are whole
  /// multiples of `unit`. Returns whether all targets are still within their bits. If so, the next tree must
  /// be grown on them as they are.
  bool add_to_targets(Targets& targets, double unit);

 private:
  /// A node whose split is to be chosen.
  struct OpenNode {
    std::size_t node;
    Histogram histogram;
    /// In the order in which the node tries them, or none if it tries all.
    std::vector<std::uint32_t> features;
  };

  bool copies_rows() const;
  FeatureRange searched_by(int rank) const;

  std::vector<OpenNode> open_root();
  void grow_from(std::vector<OpenNode> batch, std::size_t depth);
  std::vector<OpenNode> descend_in_place(std::span<const OpenNode> parents, std::size_t depth);
  std::vector<OpenNode> descend_in_records(std::span<const OpenNode> parents, std::size_t depth);
  std::vector<OpenNode> children_to_fill(std::span<const OpenNode> parents, std::size_t depth);
  std::vector<OpenNode> with_siblings(std::span<const OpenNode> parents, std::vector<OpenNode> filled,
                                      std::size_t depth);
  void switch_to_records(std::size_t depth);

  OpenNode open(std::size_t node) const;
  void allocate(std::span<OpenNode> nodes, std::size_t depth);
  std::span<const std::uint32_t> filled_features(const OpenNode& open) const;
  bool starts_in_records() const;
  bool stays_in_place(std::size_t parents, std::size_t depth) const;
  bool can_split(std::size_t node, std::size_t depth) const;
  bool needs_histogram(std::size_t node, std::size_t depth) const;
  bool keeps_frontier() const;
  std::size_t smaller_child(std::size_t parent) const;
  std::size_t histogram_bytes() const;

  // In grower_splits.cpp.
  void choose_splits(std::span<const OpenNode> batch);
  double output_of_node(const GrownNode& node) const;
  void bound_children(std::size_t parent);
  SplitChoice best_split(const OpenNode& open, FeatureRange searched, SplitSearch& search);
  void agree_on_splits(std::span<SplitChoice> choices, std::span<RowTotals> left_totals) const;

  // In grower_outputs.cpp.
  template <class T, class Add, class Output>
  void add_to_rows(std::span<T> totals, Add add_by_slot, Output output_of) const;
  void sum_leaves_exactly(const Targets& targets);
  void derive_next_root(double unit);

  Communicator comm_;
  std::span<const FeatureBins> bins_;
  GrowthSettings settings_;
  bool follow_rows_;
  GrowerLimits limits_;
  /// Each node has a histogram of its own features, so a sibling's cannot come from subtracting.
  bool own_features_;
  std::int64_t total_rows_;

  /// The rows of all ranks, if they are copied.
  std::optional<BinnedRows> copy_;
  GatheredTargets copied_targets_;
  const BinnedRows& rows_;
  /// Those of `rows_` that are this rank's own.
  RowRange own_rows_;
  /// The position of the first of `rows_` among all ranks' rows.
  std::size_t first_row_ = 0;
  /// The ranks whose histograms are added up.
  Communicator adders_;

  /// Of the features that this rank fills.
  RowMajorBins row_major_;
  RowWords row_words_;
  HistogramFiller filler_;
  RowsInPlace in_place_;
  RowRecords records_;
  /// By depth, the words of the histograms that were filled from rows. The others reuse their parent's.
  std::vector<Buffer<std::int64_t>> words_;

  /// Those of `rows_`.
  const Targets* targets_ = nullptr;
  const Criterion* criterion_ = nullptr;
  std::size_t tree_ = 0;
  std::vector<GrownNode> nodes_;
  bool in_records_ = false;
  /// The deepest nodes that have a histogram. Each row is in one of them.
  std::vector<OpenNode> frontier_;
  /// If not empty, the words of the next root's histogram, summed over all ranks.
  Buffer<std::int64_t> next_root_;
  std::vector<SplitSearch::Feature> candidates_;
  Buffer<std::int32_t> leaves_;
};

}  // namespace wearcast::trees
