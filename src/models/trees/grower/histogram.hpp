#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "trees/grower/bins.hpp"
#include "wearcast/core/buffer.hpp"

namespace wearcast::trees {

/// Each row adds one integer to each channel of a histogram. The criterion gives the channels a meaning.
struct Targets {
  /// No integer's magnitude is above 2 to this power.
  static constexpr int kBits = 30;
  static constexpr std::int64_t kMostWeight = 8;

  std::vector<Buffer<std::int32_t>> channels;
  /// How often each row was drawn, padded to whole tiles. If there are none, each row counts once.
  const std::uint8_t* weights = nullptr;
};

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

/// From one feature's cells to the next. The extra cache line keeps equal bins in different cache sets.
inline constexpr std::size_t kBinStride = 256 + 8;

/// A view of one node's cells, by channel, feature and bin. A node of few enough rows stays packed, which
/// halves what is sent and searched; a larger one has plain sums, followed by the counts.
struct Histogram {
  std::int64_t* words = nullptr;
  std::size_t channels = 0;
  std::size_t features = 0;
  bool packed = true;

  std::size_t channel_size() const { return features * kBinStride; }
  std::size_t packed_size() const { return channels * channel_size(); }
  std::size_t size() const { return packed_size() + (packed ? 0 : channel_size()); }
  std::int64_t* sums(std::size_t channel, std::size_t feature) const {
    return words + channel * channel_size() + feature * kBinStride;
  }
  /// In a packed histogram, the counts are the low bits of these words.
  std::int64_t* counts(std::size_t feature) const { return sums(packed ? 0 : channels, feature); }

  /// Adds the packed words in `pending` to this unpacked histogram, and clears them.
  void add_pending(std::int64_t* pending) const;
  /// Adds `other` to this unpacked histogram of one channel, as if each of its rows had `shift` added to its
  /// target.
  void add_shifted(const Histogram& other, std::int64_t shift) const;
  /// Turns a parent's histogram into that of the sibling of `child`.
  void subtract(const Histogram& child) const;
  void read(std::size_t feature, std::size_t bin, RowTotals& cell) const;
  /// The total of a feature's bins in `bins`.
  RowTotals total(std::size_t feature, const CategorySet& bins) const;
};

}  // namespace wearcast::trees
