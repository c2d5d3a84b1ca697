#pragma once

#include <algorithm>
#include <cstdint>
#include <span>

#include "trees/bins.hpp"
#include "wearcast/core/buffer.hpp"

namespace wearcast {

/// Rows are stored in tiles, feature by feature, so that routing loads a vector of one feature's bins and
/// accumulating reaches all of a row's bins at fixed distances.
inline constexpr std::size_t kTileRows = 4096;
/// From one feature to the next in a tile. The extra cache line keeps a row's bins in different cache sets.
inline constexpr std::size_t kColumnStride = kTileRows + 64;

/// The bins of a rank's training rows. Masked-out rows are dropped, since integer sums need no blocks.
class BinnedRows {
 public:
  BinnedRows(const Design& design, const RowMask& mask, std::span<const FeatureBins> bins);

  std::size_t rows() const { return rows_; }
  std::size_t features() const { return features_; }
  std::size_t tiles() const { return (rows_ + kTileRows - 1) / kTileRows; }
  RowRange rows_of(std::size_t tile) const {
    return {tile * kTileRows, std::min(kTileRows, rows_ - tile * kTileRows)};
  }
  const std::uint8_t* tile(std::size_t tile) const { return bins_.data() + offset(tile * kTileRows, 0); }
  const std::uint8_t* at(std::size_t row, std::size_t feature) const {
    return bins_.data() + offset(row, feature);
  }

 private:
  std::size_t offset(std::size_t row, std::size_t feature) const {
    return (row / kTileRows * features_ + feature) * kColumnStride + row % kTileRows;
  }

  std::size_t rows_;
  std::size_t features_;
  Buffer<std::uint8_t> bins_;
};

/// Copies the values whose mask is set to the front of `kept`, which has room for all, and returns how many
/// there are.
template <class T>
std::size_t keep_masked(std::span<const T> values, const std::uint8_t* mask, T* kept) {
  if (std::find(mask, mask + values.size(), 0) == mask + values.size()) {
    if (kept != values.data()) std::copy(values.begin(), values.end(), kept);
    return values.size();
  }
  std::size_t count = 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    kept[count] = values[i];
    count += mask[i];
  }
  return count;
}

}  // namespace wearcast
