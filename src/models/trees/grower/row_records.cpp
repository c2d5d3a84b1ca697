#include "trees/grower/row_records.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <functional>
#include <utility>

#include "trees/grower/routes.hpp"

namespace wearcast::trees {
namespace {

constexpr std::size_t kSlots = 2 * Routes::kMostSlots;
constexpr std::size_t kCopiedRows = RecordWriter::kMostRows;
/// Records are prefetched this far ahead. The CPU alone does not keep up.
constexpr std::size_t kLookAhead = 64;
/// In units of 32 bits. Moving longer rows costs more than fetching them by their numbers.
constexpr std::size_t kLongestRecord = 16;
static_assert(kTileRows % kCopiedRows == 0);

template <class Map>
constexpr std::array<std::uint8_t, 256> byte_table(Map map) {
  std::array<std::uint8_t, 256> table{};
  for (std::size_t byte = 0; byte < table.size(); ++byte) table[byte] = map(static_cast<std::uint8_t>(byte));
  return table;
}
constexpr auto kSameBytes = byte_table(std::identity());
constexpr auto kBinsOfCells = byte_table(bin_in);

std::array<std::size_t, kSlots> count_slots(std::span<const std::uint8_t> slots,
                                            const std::uint8_t* weights) {
  // Neighbouring rows often share a slot, and would wait for each other at one counter.
  std::array<std::array<std::uint32_t, kSlots>, 4> parts{};
  for (std::size_t row = 0; row < slots.size(); ++row) {
    parts[row % 4][slots[row]] += weights == nullptr ? 1 : static_cast<std::uint32_t>(weights[row] != 0);
  }
  std::array<std::size_t, kSlots> counts{};
  for (const auto& part : parts) std::ranges::transform(part, counts, counts.begin(), std::plus());
  return counts;
}

/// Swaps two records in vectors of four words, of which the last may overlap the one before.
template <std::size_t kVectors>
void swap_records(std::uint32_t* one, std::uint32_t* other, std::size_t stride) {
  if constexpr (kVectors == 0) {
    std::swap_ranges(one, one + stride, other);
  } else {
    std::array<std::array<std::uint32_t, 4>, 2 * kVectors> held;  // NOLINT(*-member-init): filled below
    const auto start = [=](std::size_t vector) { return vector + 1 < kVectors ? 4 * vector : stride - 4; };
    for (std::size_t i = 0; i < kVectors; ++i) {
      std::memcpy(&held[2 * i], one + start(i), sizeof held[0]);
      std::memcpy(&held[2 * i + 1], other + start(i), sizeof held[0]);
    }
    for (std::size_t i = 0; i < kVectors; ++i) {
      std::memcpy(other + start(i), &held[2 * i], sizeof held[0]);
      std::memcpy(one + start(i), &held[2 * i + 1], sizeof held[0]);
    }
  }
}

using RecordList = std::span<std::uint32_t*>;

template <std::size_t kVectors>
void swap_pairs(RecordList ones, std::uint32_t* const* others, std::size_t stride) {
  for (std::size_t i = 0; i < ones.size(); ++i) swap_records<kVectors>(ones[i], others[i], stride);
}

/// Brings the records that go left to the front, and returns their end. `bin_of(record)` is the address of
/// the byte that decides. Sums of integers need no order, so only the records on the wrong side change
/// places. They are found a block at a time from both ends, without branches (Edelkamp and Weiss 2016).
template <class BinOf>
std::uint32_t* partition(std::uint32_t* front, std::uint32_t* back, std::size_t stride,
                         const std::uint8_t* goes_left, BinOf bin_of) {
  constexpr std::size_t kBlock = 128;
  constexpr std::array kSwaps{swap_pairs<0>, swap_pairs<1>, swap_pairs<2>, swap_pairs<3>, swap_pairs<4>};
  static_assert(kLongestRecord <= 4 * (kSwaps.size() - 1));
  const auto swap = kSwaps[stride < 4 ? 0 : (stride + 3) / 4];
  const auto step = static_cast<std::ptrdiff_t>(stride);
  // Moves the front or the back over a block, and lists its records that belong on the other side.
  const auto list_misplaced = [&](std::uint32_t*& edge, std::ptrdiff_t direction, std::uint32_t** list) {
    const auto unseen = static_cast<std::size_t>(back - front) / stride;
    const std::size_t count = std::min(kBlock, unseen);
    const std::ptrdiff_t ahead = unseen > 2 * kBlock ? direction * static_cast<std::ptrdiff_t>(kBlock) : 0;
    const std::uint8_t left = direction > 0 ? 1 : 0;
    std::uint32_t* const first = direction > 0 ? edge : edge - step;
    std::size_t listed = 0;
    for (std::size_t i = 0; i < count; ++i) {
      std::uint32_t* const record = first + static_cast<std::ptrdiff_t>(i) * direction;
      __builtin_prefetch(bin_of(record + ahead));
      list[listed] = record;
      listed += goes_left[*bin_of(record)] ^ left;
    }
    edge += direction * static_cast<std::ptrdiff_t>(count);
    return RecordList(list, listed);
  };

  std::array<std::uint32_t*, 2 * kBlock> lists;  // NOLINT(*-member-init): filled where it is used
  RecordList early;
  RecordList late;
  while (front != back) {
    if (early.empty()) early = list_misplaced(front, step, lists.data());
    if (late.empty() && front != back) late = list_misplaced(back, -step, &lists[kBlock]);
    const std::size_t pairs = std::min(early.size(), late.size());
    swap(early.first(pairs), late.data(), stride);
    early = early.subspan(pairs);
    late = late.subspan(pairs);
  }
  // One list may have records left. They go to the middle, the nearest first.
  const RecordList rest = early.empty() ? late : early;
  std::ranges::reverse(rest);
  std::uint32_t** const middle = early.empty() ? lists.data() : &lists[kBlock];
  for (std::size_t i = 0; i < rest.size(); ++i)
    middle[i] = early.empty() ? std::exchange(front, front + step) : front -= step;
  swap(rest, middle, stride);
  return front;
}

}  // namespace

bool RowRecords::holds_rows() const {
  return writer_.bins.features().count == columns_.features() && writer_.size() <= kLongestRecord;
}

std::vector<RowRange> RowRecords::copy_rows(std::span<const std::uint8_t> slots, std::size_t slot_count,
                                            const std::uint8_t* weights) {
  writer_.bins.prepare();
  const bool holds_number = follow_rows_ || !holds_rows();
  stride_ = (holds_rows() ? writer_.size() : 0) + (holds_number ? 1 : 0);
  const std::uint8_t* drawn = follow_rows_ ? nullptr : weights;
  // Room for every row, since growing would copy. Pages that are never written take no memory.
  records_.clear();
  records_.resize((slots.size() + kLookAhead) * stride_);

  std::vector<RowRange> ranges;
  std::array<std::uint32_t*, kSlots> next{};
  std::size_t total = 0;
  std::array<std::size_t, kSlots> counts{slots.size()};
  if (slot_count > 1) {
    counts = count_slots(slots, drawn);
  } else if (drawn != nullptr) {
    counts[0] -= static_cast<std::size_t>(std::count(drawn, drawn + slots.size(), 0));
  }
  for (const std::size_t count : counts) {
    next[ranges.size()] = records_.data() + total * stride_;
    ranges.push_back({std::exchange(total, total + count), count});
  }

  std::array<std::uint16_t, kCopiedRows> selected{};
  std::array<std::uint32_t, kCopiedRows> rows{};
  std::array<std::uint32_t*, kCopiedRows> places{};
  const std::size_t stride = stride_;
  for (std::size_t first = 0; first < slots.size(); first += kCopiedRows) {
    const std::size_t count = select_drawn(drawn == nullptr ? nullptr : drawn + first,
                                           std::min(kCopiedRows, slots.size() - first), selected.data());
    for (std::size_t i = 0; i < count; ++i) rows[i] = static_cast<std::uint32_t>(first + selected[i]);
    for (std::size_t i = 0; slot_count == 1 && i < count; ++i) places[i] = next[0] + i * stride;
    if (slot_count == 1) next[0] += count * stride;
    for (std::size_t i = 0; slot_count > 1 && i < count; ++i) {
      std::uint32_t*& place = next[slots[rows[i]]];
      places[i] = std::exchange(place, place + stride);
      __builtin_prefetch(place + stride, 1);
    }
    if (holds_rows()) writer_.write({rows.data(), count}, places.data());
    for (std::size_t i = 0; holds_number && i < count; ++i) places[i][stride - 1] = rows[i];
  }
  return ranges;
}

std::pair<RowRange, RowRange> RowRecords::split(RowRange node, const BinSplit& split) {
  if (node.count == 0) return {node, node};
  const std::size_t stride = stride_;
  std::uint32_t* const records = &records_[node.first * stride];

  // A node with a good share of the rows finds several of them in each cache line of a column.
  const bool by_column = !holds_rows() && (16 * node.count > columns_.rows() ||
                                           !writer_.bins.features().contains(split.feature));
  std::array<std::uint8_t, 256> goes_left;  // NOLINT(*-member-init): filled below
  if (split.is_threshold()) {
    const auto last = static_cast<std::uint8_t>(split.last_left_bin);
    const auto& bins = by_column ? kSameBytes : kBinsOfCells;
    for (std::size_t i = 0; i < goes_left.size(); ++i) goes_left[i] = bins[i] <= last ? 1 : 0;
    goes_left[kMissingBin] = split.left[kMissingBin] ? 1 : 0;
  } else {
    for (std::size_t bin = 0; bin < goes_left.size(); ++bin)
      goes_left[by_column ? bin : cell_of(bin)] = split.left[bin] ? 1 : 0;
  }

  const auto count_left = [&](auto bin_of) {
    const std::uint32_t* middle =
        partition(records, records + node.count * stride, stride, goes_left.data(), bin_of);
    return static_cast<std::size_t>(middle - records) / stride;
  };
  std::size_t left_count = 0;
  if (holds_rows()) {
    left_count = count_left([feature = split.feature](const std::uint32_t* record) {
      return reinterpret_cast<const std::uint8_t*>(record) + feature;
    });
  } else if (by_column) {
    left_count = count_left([first = columns_.at(0, split.feature),
                             tile = columns_.features() * kColumnStride](const std::uint32_t* row) {
      return first + *row / kTileRows * tile + *row % kTileRows;
    });
  } else {
    left_count = count_left([first = writer_.bins.cells_of(split.feature), step = writer_.bins.stride()](
                                const std::uint32_t* row) { return first + *row * step; });
  }
  return {{node.first, left_count}, {node.first + left_count, node.count - left_count}};
}

void RowRecords::fill(RowRange node, std::span<const std::uint32_t> features, const Histogram& histogram,
                      HistogramFiller& filler) const {
  const std::uint32_t* first = records_.data() + node.first * stride_;
  if (holds_rows()) {
    filler.fill(Records{first, node.count, stride_}, features, histogram);
  } else {
    filler.fill(std::span(first, node.count), features, histogram);
  }
}

template <class T>
void RowRecords::add(RowRange node, T value, RowRange own, T* totals) const {
  const std::uint32_t* rows = records_.data() + stride_ - 1;
  for (std::size_t i = node.first; i < node.first + node.count; ++i) {
    __builtin_prefetch(rows + (i + kLookAhead) * stride_);
    if (const std::size_t row = rows[i * stride_] - own.first; row < own.count) totals[row] += value;
  }
}

template void RowRecords::add(RowRange, double, RowRange, double*) const;
template void RowRecords::add(RowRange, std::int32_t, RowRange, std::int32_t*) const;

}  // namespace wearcast::trees
