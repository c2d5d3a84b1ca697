#include "trees/accumulate.hpp"

#include <utility>

#include "trees/binned_rows.hpp"

namespace wearcast {
namespace {

constexpr std::size_t kWidestGroup = 12;

/// Calls `kernel.operator()<width, weighted>()`. With both known, a row's additions become straight-line
/// code.
template <class Kernel>
void specialise(std::size_t width, bool weighted, Kernel kernel) {
  [&]<std::size_t... kIndex>(std::index_sequence<kIndex...>) {
    ((width == kIndex + 1 && weighted ? kernel.template operator()<kIndex + 1, true>() : void()), ...);
    ((width == kIndex + 1 && !weighted ? kernel.template operator()<kIndex + 1, false>() : void()), ...);
  }
  (std::make_index_sequence<kWidestGroup>());
}

template <bool kWeighted, class Rows>
std::int64_t word_of(const Rows& rows, std::size_t row) {
  return kWeighted ? pack(rows.targets[row]) * rows.weights[row] : pack(rows.targets[row]);
}

template <std::size_t kWidth, std::size_t kStep>
[[gnu::always_inline]] inline void add_row(const std::uint8_t* bins, std::int64_t word, std::int64_t* words) {
  for (std::size_t feature = 0; feature < kWidth; ++feature) {
    (words + feature * kBinStride)[bins[feature * kStep]] += word;
  }
}

// The kernels take their arguments by value, or each store to a cell would force them to be loaded again.

template <std::size_t kWidth, bool kWeighted>
[[gnu::noinline]] void add_all(TileRows rows, std::int64_t* words) {
  for (std::size_t row = 0; row < rows.count; ++row) {
    add_row<kWidth, kColumnStride>(rows.bins + row, word_of<kWeighted>(rows, row), words);
  }
}

template <std::size_t kWidth, bool kWeighted>
[[gnu::noinline]] void add_selected(TileRows rows, std::int64_t* const* words_of_slot, std::size_t offset) {
  for (const std::size_t row : std::span(rows.selected, rows.count)) {
    add_row<kWidth, kColumnStride>(rows.bins + row, word_of<kWeighted>(rows, row),
                                   words_of_slot[rows.slots[row]] + offset);
  }
}

template <std::size_t kWidth, bool kWeighted>
[[gnu::noinline]] void add_listed(ListedRows rows, std::int64_t* words) {
  for (const std::uint32_t& row : rows.list) {
    const std::size_t ahead = (&row)[kLookAhead];
    __builtin_prefetch(rows.bins + ahead * rows.features);
    __builtin_prefetch(rows.bins + ahead * rows.features + kWidth - 1);
    __builtin_prefetch(rows.targets + ahead);
    if (kWeighted) __builtin_prefetch(rows.weights + ahead);
    add_row<kWidth, 1>(rows.bins + row * rows.features, word_of<kWeighted>(rows, row), words);
  }
}

}  // namespace

std::vector<FeatureRange> feature_groups(std::size_t features) {
  const std::size_t count = (features + kWidestGroup - 1) / kWidestGroup;
  std::vector<FeatureRange> groups;
  for (std::size_t group = 0; group < count; ++group) {
    const std::size_t first = features * group / count;
    groups.push_back({first, features * (group + 1) / count - first});
  }
  return groups;
}

void accumulate_tile(const TileRows& rows, FeatureRange group, std::int64_t* const* words_of_slot,
                     std::size_t offset) {
  TileRows part = rows;
  part.bins += group.first * kColumnStride;
  offset += group.first * kBinStride;
  specialise(group.count, rows.weights != nullptr, [&]<std::size_t kWidth, bool kWeighted>() {
    if (part.selected == nullptr) {
      add_all<kWidth, kWeighted>(part, words_of_slot[0] + offset);
    } else {
      add_selected<kWidth, kWeighted>(part, words_of_slot, offset);
    }
  });
}

void accumulate_listed(const ListedRows& rows, FeatureRange group, std::int64_t* words) {
  ListedRows part = rows;
  part.bins += group.first;
  specialise(group.count, rows.weights != nullptr, [&]<std::size_t kWidth, bool kWeighted>() {
    add_listed<kWidth, kWeighted>(part, words + group.first * kBinStride);
  });
}

void accumulate_listed(const ListedRows& rows, std::span<const std::uint32_t> features, std::int64_t* words) {
  constexpr std::size_t kCacheLine = 64;
  for (const std::uint32_t& row : rows.list) {
    const std::uint8_t* ahead = rows.bins + (&row)[kLookAhead / 4] * rows.features;
    for (std::size_t byte = 0; byte < rows.features; byte += kCacheLine) __builtin_prefetch(ahead + byte);
    const std::int64_t word = rows.weights == nullptr ? word_of<false>(rows, row) : word_of<true>(rows, row);
    const std::uint8_t* bins = rows.bins + row * rows.features;
    std::int64_t* cells = words;
    for (const std::uint32_t feature : features) {
      cells[bins[feature]] += word;
      cells += kBinStride;
    }
  }
}

}  // namespace wearcast
