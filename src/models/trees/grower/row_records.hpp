#pragma once

#include <span>
#include <utility>
#include <vector>

#include "trees/grower/histogram_filler.hpp"

namespace wearcast::trees {

/// The rows of a tree's deep levels, which have too many nodes to be taken together. Each row has a record,
/// and a node's records stand together, so that it is handled on its own. A record is just the row's number,
/// unless rows are short. Then it also holds their words and bins, which keeps a small node in the cache.
class RowRecords {
 public:
  /// Without `follow_rows`, rows that were not drawn are dropped, and `add` cannot be used.
  RowRecords(RecordWriter writer, bool follow_rows)
      : columns_(writer.bins.columns()), writer_(writer), follow_rows_(follow_rows) {}

  /// Whether the records hold whole rows, with the words that the writer has now.
  bool holds_rows() const;

  /// Makes the records in the order of their slots, and returns each slot's range.
  std::vector<RowRange> copy_rows(std::span<const std::uint8_t> slots, std::size_t slot_count,
                                  const std::uint8_t* weights);
  /// The ranges of the left and the right child.
  std::pair<RowRange, RowRange> split(RowRange node, const BinSplit& split);
  /// See `HistogramFiller::fill`.
  void fill(RowRange node, std::span<const std::uint32_t> features, const Histogram& histogram,
            HistogramFiller& filler) const;
  /// Adds to the totals of those of the node's rows that are in `own`. The totals start at its first row.
  template <class T>
  void add(RowRange node, T value, RowRange own, T* totals) const;

 private:
  const BinnedRows& columns_;
  RecordWriter writer_;
  bool follow_rows_;
  /// A record's size in units of 32 bits. If it has the row's number, that comes last.
  std::size_t stride_ = 0;
  Buffer<std::uint32_t> records_;
};

}  // namespace wearcast::trees
