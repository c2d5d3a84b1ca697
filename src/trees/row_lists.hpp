#pragma once

#include <span>
#include <utility>

#include "trees/accumulate.hpp"
#include "trees/binned_rows.hpp"

namespace wearcast {

/// The rows of a tree's deep levels, where the histograms of all nodes no longer fit the cache together.
/// Each node has a range of one list of row numbers, and is handled on its own.
class RowLists {
 public:
  explicit RowLists(const BinnedRows& rows);

  /// Sorts the rows by slot, and returns each slot's range. Given `weights`, rows that were not drawn are
  /// left out.
  std::vector<RowRange> adopt(std::span<const std::uint8_t> slots, const std::uint8_t* weights);
  /// The ranges of the left and the right child.
  std::pair<RowRange, RowRange> split(RowRange node, const BinSplit& split);
  /// `features` are those of the histogram, or none if it has them all.
  void fill(RowRange node, const Targets& targets, std::span<const std::uint32_t> features,
            const Histogram& histogram);
  void add(RowRange node, double value, std::span<double> totals) const;

 private:
  const BinnedRows& rows_;
  std::vector<FeatureRange> groups_;
  /// The bins again, row by row, so that a scattered row costs one cache line rather than one per feature.
  Buffer<std::uint8_t> bins_by_row_;
  Buffer<std::uint32_t> list_;
  Buffer<std::uint32_t> right_rows_;
  Buffer<std::int64_t> pending_;
};

}  // namespace wearcast
