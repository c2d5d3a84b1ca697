#pragma once

#include <span>
#include <utility>
#include <vector>

#include "trees/grower/accumulate.hpp"

namespace wearcast::trees {

/// The rows of a tree's deep levels, where the histograms of all nodes no longer fit the cache together.
/// Each row is copied to one record, and a node's records stand together, so that it is handled on its own.
class RowRecords {
 public:
  /// With `follow_rows`, records remember their row for `add`. Without it, rows that were not drawn are
  /// dropped.
  RowRecords(const BinnedRows& rows, bool follow_rows);

  /// Copies the rows in the order of their slots, and returns each slot's range.
  std::vector<RowRange> copy_rows(std::span<const std::uint8_t> slots, const Targets& targets);
  /// The ranges of the left and the right child.
  std::pair<RowRange, RowRange> split(RowRange node, const BinSplit& split);
  /// `features` are those of the histogram, or none if it has them all.
  void fill(RowRange node, std::span<const std::uint32_t> features, const Histogram& histogram);
  template <class T>
  void add(RowRange node, T value, std::span<T> totals) const;

 private:
  /// Writes `rows`, counted from the start of `block`, to the records at `places`.
  void copy_block(RowRange block, std::span<const std::uint16_t> rows, std::uint32_t* const* places,
                  const Targets& targets) const;

  const BinnedRows& rows_;
  bool follow_rows_;
  std::vector<FeatureRange> groups_;
  /// A record has a byte for each bin and one for the weight, then a word for each channel, then its row.
  std::size_t byte_words_;
  std::size_t stride_ = 0;
  bool weighted_ = false;
  Buffer<std::uint32_t> words_;
  /// For each record of the node being split, whether it goes left. Zeros follow.
  Buffer<std::uint64_t> sides_;
  Buffer<std::int64_t> pending_;
};

}  // namespace wearcast::trees
