#include "trees/grower/histogram_kernels.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <utility>

namespace wearcast::trees {
namespace {

static_assert(std::endian::native == std::endian::little);

std::int64_t word_at(const void* place) {
  std::int64_t word = 0;
  std::memcpy(&word, place, sizeof word);
  return word;
}

// The kernels are scalar, since two rows of a vector may hit the same cell. With the width known, a row's
// additions are straight-line code. They take a copy of their rows, or each store would force those to be
// loaded again.

template <std::size_t kWidth>
void add_adjacent(GroupRecords rows, std::int64_t* sums) {
  for (const std::uint8_t* end = rows.cells + rows.count * rows.stride; rows.cells != end;
       rows.cells += rows.stride) {
    __builtin_prefetch(std::exchange(rows.prefetched, rows.prefetched + rows.prefetch_step), 0, 2);
    const std::int64_t word = word_at(rows.cells + rows.word_offset);
    // One load for eight features leaves the load ports to the sums.
    auto eight = static_cast<std::uint64_t>(word_at(rows.cells));
    for (std::size_t feature = 0; feature < kWidth; ++feature, eight >>= 8)
      (sums + feature * kBinStride)[feature < sizeof eight ? eight & 255 : rows.cells[feature]] += word;
  }
}

template <std::size_t kWidth>
void add_scattered(GroupRecords rows, std::int64_t* sums) {
  std::array<std::size_t, kWidth> features{};
  std::copy_n(rows.features, kWidth, features.begin());
  for (const std::uint8_t* end = rows.cells + rows.count * rows.stride; rows.cells != end;
       rows.cells += rows.stride) {
    const std::int64_t word = word_at(rows.cells + rows.word_offset);
    for (std::size_t i = 0; i < kWidth; ++i) (sums + i * kBinStride)[rows.cells[features[i]]] += word;
  }
}

template <std::size_t kWidth, class WordOf>
void add_in_place(TileRows tile, WordOf word_of) {
  for (const std::size_t row : tile.rows) {
    std::int64_t* sums = tile.sums_of_slot[tile.slots[row]];
    // Hides the pointer, or GCC keeps each feature's offset in a register of its own and runs out of them.
    asm("" : "+r"(sums));
    const std::int64_t word = word_of(tile.first + row);
    for (std::size_t feature = 0; feature < kWidth; ++feature)
      (sums + feature * kBinStride)[cell_of(tile.bins[feature * kColumnStride + row])] += word;
  }
}

/// By width, from 1.
template <class WordOf>
constexpr auto kInPlaceKernels = []<std::size_t... kIndex>(std::index_sequence<kIndex...>) {
  return std::array{add_in_place<kIndex + 1, WordOf>...};
}
(std::make_index_sequence<kWidestGroup>());
constexpr auto kAdjacentKernels = []<std::size_t... kIndex>(std::index_sequence<kIndex...>) {
  return std::array{add_adjacent<kIndex + 1>...};
}
(std::make_index_sequence<kWidestGroup>());
constexpr auto kScatteredKernels = []<std::size_t... kIndex>(std::index_sequence<kIndex...>) {
  return std::array{add_scattered<kIndex + 1>...};
}
(std::make_index_sequence<kWidestScatteredGroup>());

}  // namespace

void add_records(const GroupRecords& records, std::size_t width, std::int64_t* sums) {
  (records.features == nullptr ? kAdjacentKernels[width - 1] : kScatteredKernels[width - 1])(records, sums);
}

void add_tile_rows(const TileRows& tile, std::size_t width, const RowWords& words) {
  words.with_word(0,
                  [&]<class WordOf>(WordOf word_of) { kInPlaceKernels<WordOf>[width - 1](tile, word_of); });
}

}  // namespace wearcast::trees
