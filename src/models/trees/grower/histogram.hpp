#pragma once

#include <bit>
#include <cstdint>
#include <span>
#include <vector>

#include "trees/grower/bins.hpp"
#include "trees/grower/targets.hpp"

namespace wearcast::trees {

/// The totals of some rows.
struct RowTotals {
  std::int64_t rows = 0;
  /// By channel.
  std::vector<std::int64_t> sums;

  RowTotals operator-(const RowTotals& other) const;
};

/// A row's count and its integer share one word, so that a feature costs one addition.
inline constexpr int kCountBits = 16;
inline constexpr std::int64_t kMostPackedRows = (std::int64_t{1} << kCountBits) - 1;
static_assert(2 * kCountBits + Targets::kBits < 64);

inline std::int64_t pack(std::int32_t target) { return target * (kMostPackedRows + 1) + 1; }
inline std::int64_t packed_rows(std::int64_t word) { return word & kMostPackedRows; }
inline std::int64_t packed_sum(std::int64_t word) { return word >> kCountBits; }

/// A feature's bins form this many runs, and the runs' cells alternate. So a vector can add up all runs at
/// once.
inline constexpr std::size_t kBinRuns = 8;
constexpr std::uint8_t cell_of(std::size_t bin) { return std::rotl(static_cast<std::uint8_t>(bin), 3); }
constexpr std::uint8_t bin_in(std::uint8_t cell) {
  return static_cast<std::uint8_t>((cell >> 3) | (cell << 5));
}
static_assert(cell_of(1) == kBinRuns && bin_in(cell_of(77)) == 77 && cell_of(kMissingBin) == kMissingBin);

/// From one feature's cells to the next. The extra cache line keeps equal bins in different cache sets.
inline constexpr std::size_t kBinStride = 256 + 8;

/// A view of one node's cells, by channel, feature and `cell_of` a bin. A node of few enough rows stays
/// packed, which halves what is sent and searched; a larger one has plain sums, followed by the counts.
struct Histogram {
  std::int64_t* words = nullptr;
  std::size_t channels = 0;
  std::size_t features = 0;
  bool packed = true;

  std::size_t channel_size() const { return features * kBinStride; }
  std::size_t size() const { return (channels + (packed ? 0 : 1)) * channel_size(); }
  std::int64_t* sums(std::size_t channel, std::size_t feature) const {
    return words + channel * channel_size() + feature * kBinStride;
  }
  /// In a packed histogram, the counts are the low bits of these words.
  std::int64_t* counts(std::size_t feature) const { return sums(packed ? 0 : channels, feature); }

  /// Adds `other`, which has one channel and no more rows, as if each of its rows had `shift` added to its
  /// target.
  void add_shifted(const Histogram& other, std::int32_t shift) const;
  /// Turns a parent's histogram into that of the sibling of `child`.
  void subtract(const Histogram& child) const;
  void read(std::size_t feature, std::size_t bin, RowTotals& cell) const;
  /// The total of the bins that a split sends left. The feature is at `position`.
  RowTotals left_total(std::size_t position, const BinSplit& split) const;
};

}  // namespace wearcast::trees
