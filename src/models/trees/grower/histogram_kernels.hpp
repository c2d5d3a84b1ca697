#pragma once

// The loops that add rows to the cells of one group of features.

#include <cstdint>
#include <span>

#include "trees/grower/row_words.hpp"

namespace wearcast::trees {

/// So many features' cells fit the first-level cache together.
inline constexpr std::size_t kWidestGroup = 11;
/// Each scattered feature takes a register for its place.
inline constexpr std::size_t kWidestScatteredGroup = 7;

/// Some records. Sizes are in bytes.
struct GroupRecords {
  /// In the first record, the cell of the group's first feature or, for scattered features, of all.
  const std::uint8_t* cells;
  std::size_t count;
  std::size_t stride;
  /// From `cells` to the word.
  std::size_t word_offset;
  /// The group's features if they are scattered, and else null.
  const std::uint32_t* features;
  /// Each row prefetches one place, and they are this far apart.
  const std::uint8_t* prefetched;
  std::size_t prefetch_step;
};

void add_records(const GroupRecords& records, std::size_t width, std::int64_t* sums);

/// Some of a tile's rows where they are, in its columns.
struct TileRows {
  std::size_t first;
  std::span<const std::uint16_t> rows;
  const std::uint8_t* bins;
  const std::uint8_t* slots;
  std::int64_t* const* sums_of_slot;
};

/// Adds the first of each row's `words` to the sums of its slot.
void add_tile_rows(const TileRows& tile, std::size_t width, const RowWords& words);

}  // namespace wearcast::trees
