#pragma once

// The loops that add rows to packed histograms. They are scalar: two rows of a vector may hit the same cell.

#include <cstdint>
#include <span>

#include "trees/grower/histogram.hpp"

namespace wearcast::trees {

struct FeatureRange {
  std::size_t first = 0;
  std::size_t count = 0;
};

/// Even groups of features whose cells, for one node, fit the first-level cache together.
std::vector<FeatureRange> feature_groups(std::size_t features);

/// One tile's rows, for one channel. All pointers are to the tile's first row.
struct TileRows {
  const std::uint8_t* bins = nullptr;
  const std::int32_t* targets = nullptr;
  const std::uint8_t* weights = nullptr;
  const std::uint8_t* slots = nullptr;
  /// If null, the first `count` rows, all in slot 0 and without weights.
  const std::uint16_t* selected = nullptr;
  std::size_t count = 0;
  /// If set, it replaces `targets`, and all rows are added to the words of slot 0.
  const std::int32_t* target_of_slot = nullptr;
};

/// Adds each row to the words at `words_of_slot[its slot] + offset`.
void accumulate_tile(const TileRows& rows, FeatureRange group, std::int64_t* const* words_of_slot,
                     std::size_t offset);

/// Some of one node's `RowRecords`, for one channel.
struct Records {
  const std::uint32_t* words = nullptr;
  std::size_t count = 0;
  std::size_t stride = 0;
  std::size_t target_word = 0;
  /// 0 if each row counts once.
  std::size_t weight_byte = 0;
};

void accumulate_records(const Records& records, FeatureRange group, std::int64_t* words);
/// For a histogram of just `features`, in that order.
void accumulate_records(const Records& records, std::span<const std::uint32_t> features, std::int64_t* words);

}  // namespace wearcast::trees
