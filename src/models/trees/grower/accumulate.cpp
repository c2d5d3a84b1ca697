#include "trees/grower/accumulate.hpp"

#include <cstring>
#include <utility>

namespace wearcast::trees {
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

template <bool kWeighted>
std::int64_t word_of(const TileRows& rows, std::size_t row) {
  return kWeighted ? pack(rows.targets[row]) * rows.weights[row] : pack(rows.targets[row]);
}

template <std::size_t kWidth, std::size_t kStep>
[[gnu::always_inline]] inline void add_row(const std::uint8_t* bins, std::int64_t word, std::int64_t* words) {
  for (std::size_t feature = 0; feature != kWidth; ++feature) {
    (words + feature * kBinStride)[bins[feature * kStep]] += word;
  }
}

// The kernels take their arguments by value, or each store to a cell would force them to be loaded again.

template <std::size_t kWidth>
[[gnu::noinline]] void add_all(TileRows rows, std::int64_t* words) {
  for (std::size_t row = 0; row < rows.count; ++row) {
    add_row<kWidth, kColumnStride>(rows.bins + row, pack(rows.targets[row]), words);
  }
}

template <std::size_t kWidth, bool kWeighted>
[[gnu::noinline]] void add_selected(TileRows rows, std::int64_t* const* words_of_slot, std::size_t offset) {
  for (const std::size_t row : std::span(rows.selected, rows.count)) {
    std::int64_t* words = words_of_slot[rows.slots[row]] + offset;
    // Hides the sum, or GCC keeps each feature's offset in a register of its own and runs out of them.
    asm("" : "+r"(words));
    add_row<kWidth, kColumnStride>(rows.bins + row, word_of<kWeighted>(rows, row), words);
  }
}

template <std::size_t kWidth>
[[gnu::noinline]] void add_by_slot(TileRows rows, std::int64_t* words) {
  for (const std::size_t row : std::span(rows.selected, rows.count)) {
    add_row<kWidth, kColumnStride>(rows.bins + row, pack(rows.target_of_slot[rows.slots[row]]), words);
  }
}

/// Calls `add(bins, word)` for each record.
template <bool kWeighted, class Add>
[[gnu::always_inline]] inline void for_each_record(const Records& records, Add add) {
  const std::uint32_t* const end = records.words + records.count * records.stride;
  for (const std::uint32_t* record = records.words; record != end; record += records.stride) {
    const auto* bytes = reinterpret_cast<const std::uint8_t*>(record);
    const std::int64_t word = pack(static_cast<std::int32_t>(record[records.target_word]));
    add(bytes, kWeighted ? word * bytes[records.weight_byte] : word);
  }
}

template <std::size_t kWidth, bool kWeighted>
[[gnu::noinline]] void add_records(Records records, std::size_t first_feature, std::int64_t* words) {
  for_each_record<kWeighted>(records, [=](const std::uint8_t* bins, std::int64_t word) {
    // One load for eight bins leaves the load ports to the cells.
    std::uint64_t eight = 0;
    constexpr std::size_t kJoined = kWidth < sizeof eight ? 0 : sizeof eight;
    std::memcpy(&eight, bins + first_feature, kJoined);
    for (std::size_t feature = 0; feature != kJoined; ++feature, eight >>= 8)
      (words + feature * kBinStride)[eight & 255] += word;
    add_row<kWidth - kJoined, 1>(bins + first_feature + kJoined, word, words + kJoined * kBinStride);
  });
}

template <bool kWeighted>
[[gnu::noinline]] void add_records(Records records, std::span<const std::uint32_t> features,
                                   std::int64_t* words) {
  for_each_record<kWeighted>(records, [=](const std::uint8_t* bins, std::int64_t word) {
    std::int64_t* cells = words;
    for (const std::uint32_t feature : features) {
      cells[bins[feature]] += word;
      cells += kBinStride;
    }
  });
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
    if (part.target_of_slot != nullptr) {
      add_by_slot<kWidth>(part, words_of_slot[0] + offset);
    } else if (part.selected == nullptr) {
      add_all<kWidth>(part, words_of_slot[0] + offset);
    } else {
      add_selected<kWidth, kWeighted>(part, words_of_slot, offset);
    }
  });
}

void accumulate_records(const Records& records, FeatureRange group, std::int64_t* words) {
  specialise(group.count, records.weight_byte != 0, [&]<std::size_t kWidth, bool kWeighted>() {
    add_records<kWidth, kWeighted>(records, group.first, words + group.first * kBinStride);
  });
}

void accumulate_records(const Records& records, std::span<const std::uint32_t> features,
                        std::int64_t* words) {
  if (records.weight_byte != 0) {
    add_records<true>(records, features, words);
  } else {
    add_records<false>(records, features, words);
  }
}

}  // namespace wearcast::trees
