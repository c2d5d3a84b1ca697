#pragma once

#include <cstdint>

#include "trees/grower/bins.hpp"

namespace wearcast::trees {

struct FeatureRange {
  std::size_t first = 0;
  std::size_t count = 0;

  bool contains(std::size_t feature) const { return feature - first < count; }
};

/// A second copy of some features' bins, row by row, so that a row of a small node costs one cache line
/// rather than one for each feature. It holds each bin's `cell_of`.
class RowMajorBins {
 public:
  /// So many bytes may be read past the last row's.
  static constexpr std::size_t kPadding = 8;

  RowMajorBins(const BinnedRows& rows, FeatureRange features)
      : columns_(rows), features_(features), stride_((features.count + 3) / 4 * 4) {}

  /// Makes the copy, if that is still to do. Shallow trees of few features never need it.
  void prepare();

  const BinnedRows& columns() const { return columns_; }
  FeatureRange features() const { return features_; }
  /// The bytes from one row to the next.
  std::size_t stride() const { return stride_; }
  /// The bytes of all rows from this one on, if there are any.
  std::span<const std::uint8_t> from_row(std::size_t row) const {
    return std::span(cells_).subspan(std::min(row * stride_, cells_.size()));
  }
  /// A feature's byte in the first row.
  const std::uint8_t* cells_of(std::size_t feature) const {
    return cells_.data() + (feature - features_.first);
  }

 private:
  const BinnedRows& columns_;
  FeatureRange features_;
  std::size_t stride_;
  Buffer<std::uint8_t> cells_;
};

}  // namespace wearcast::trees
