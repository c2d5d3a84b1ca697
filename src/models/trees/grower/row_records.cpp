#include "trees/grower/row_records.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "trees/grower/dense_loops.hpp"
#include "trees/grower/routes.hpp"

namespace wearcast::trees {
namespace {

constexpr std::size_t kSlots = 2 * Routes::kMostSlots;
/// Few enough rows that their records stay in the first-level cache while they are written word by word.
constexpr std::size_t kCopiedRows = 512;
/// Records are prefetched this far ahead. The CPU alone does not keep up.
constexpr std::size_t kLookAhead = 128;
static_assert(kTileRows % kCopiedRows == 0 && std::endian::native == std::endian::little);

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

/// The positions from `first` on of the bits that are set after an exclusive or with `flip`.
class SetBits {
 public:
  SetBits(std::span<const std::uint64_t> words, std::size_t first, std::uint64_t flip)
      : words_(words.data()),
        flip_(flip),
        word_(first / 64),
        rest_((words[word_] ^ flip) >> (first % 64) << (first % 64)) {}

  /// There must be one.
  std::size_t next() {
    while (rest_ == 0) rest_ = words_[++word_] ^ flip_;
    return 64 * word_ + static_cast<std::size_t>(std::countr_zero(std::exchange(rest_, rest_ & (rest_ - 1))));
  }

 private:
  const std::uint64_t* words_;
  std::uint64_t flip_;
  std::size_t word_;
  std::uint64_t rest_;
};

/// Four words at a time, which compiles to one vector.
void swap_words(std::uint32_t* first, std::uint32_t* second, std::size_t count) {
  std::size_t word = 0;
  for (std::array<std::uint32_t, 4> held{}; word + 4 <= count; word += 4) {
    std::memcpy(held.data(), first + word, sizeof held);
    std::memcpy(first + word, second + word, sizeof held);
    std::memcpy(second + word, held.data(), sizeof held);
  }
  for (std::size_t rest = 0; rest < 3 && word + rest < count; ++rest)
    std::swap(first[word + rest], second[word + rest]);
}

}  // namespace

RowRecords::RowRecords(const BinnedRows& rows, bool follow_rows)
    : rows_(rows),
      follow_rows_(follow_rows),
      groups_(feature_groups(rows.features())),
      byte_words_(rows.features() / 4 + 1) {}

std::vector<RowRange> RowRecords::copy_rows(std::span<const std::uint8_t> slots, const Targets& targets) {
  weighted_ = targets.weights != nullptr;
  stride_ = byte_words_ + targets.channels.size() + (follow_rows_ ? 1 : 0);
  const std::uint8_t* drawn = follow_rows_ ? nullptr : targets.weights;
  // Room for every row, since growing would copy. Pages that are never written take no memory.
  words_.clear();
  words_.resize((slots.size() + kLookAhead) * stride_);

  std::vector<RowRange> ranges;
  std::array<std::uint32_t*, kSlots> next{};
  std::size_t total = 0;
  for (const std::size_t count : count_slots(slots, drawn)) {
    next[ranges.size()] = words_.data() + total * stride_;
    ranges.push_back({std::exchange(total, total + count), count});
  }

  std::array<std::uint16_t, kCopiedRows> rows{};
  std::array<std::uint32_t*, kCopiedRows> places{};
  for (std::size_t first = 0; first < slots.size(); first += kCopiedRows) {
    const RowRange block{first, std::min(kCopiedRows, slots.size() - first)};
    const std::size_t count =
        select_drawn(drawn == nullptr ? nullptr : drawn + first, block.count, rows.data());
    for (std::size_t i = 0; i < count; ++i) {
      std::uint32_t*& place = next[slots[first + rows[i]]];
      places[i] = std::exchange(place, place + stride_);
      __builtin_prefetch(place, 1);
    }
    copy_block(block, {rows.data(), count}, places.data(), targets);
  }
  return ranges;
}

void RowRecords::copy_block(RowRange block, std::span<const std::uint16_t> rows, std::uint32_t* const* places,
                            const Targets& targets) const {
  static constexpr std::array<std::uint8_t, kCopiedRows> kZeros{};
  const auto bytes_of = [&](std::size_t position) {
    if (position < rows_.features()) return rows_.at(block.first, position);
    return position == rows_.features() && weighted_ ? targets.weights + block.first : kZeros.data();
  };
  const auto scatter = [&](std::size_t word, const auto* values) {
    for (std::size_t i = 0; i < rows.size(); ++i)
      places[i][word] = static_cast<std::uint32_t>(values[rows[i]]);
  };
  std::array<std::uint32_t, kCopiedRows> joined;  // NOLINT(*-member-init): filled below
  for (std::size_t word = 0; word < byte_words_; ++word) {
    const std::array bytes{bytes_of(4 * word), bytes_of(4 * word + 1), bytes_of(4 * word + 2),
                           bytes_of(4 * word + 3)};
    dense_loops().interleave(bytes, kCopiedRows, joined.data());
    scatter(word, joined.data());
  }
  for (std::size_t channel = 0; channel < targets.channels.size(); ++channel) {
    scatter(byte_words_ + channel, &targets.channels[channel][block.first]);
  }
  for (std::size_t i = 0; follow_rows_ && i < rows.size(); ++i)
    places[i][stride_ - 1] = static_cast<std::uint32_t>(block.first + rows[i]);
}

std::pair<RowRange, RowRange> RowRecords::split(RowRange node, const BinSplit& split) {
  if (node.count == 0) return {node, node};
  const std::size_t stride = stride_;
  std::uint32_t* const records = &words_[node.first * stride];

  std::array<std::uint8_t, 256> goes_left{};
  if (split.is_threshold()) {
    std::fill_n(goes_left.begin(), split.last_left_bin + 1, 1);
    goes_left[kMissingBin] = split.left[kMissingBin] ? 1 : 0;
  } else {
    for (std::size_t bin = 0; bin < goes_left.size(); ++bin) goes_left[bin] = split.left[bin] ? 1 : 0;
  }
  const std::uint8_t* bin = reinterpret_cast<const std::uint8_t*>(records) + split.feature;
  sides_.resize(node.count / 64 + 1);
  std::size_t left_count = 0;
  for (std::size_t word = 0; word < sides_.size(); ++word) {
    const std::size_t count = std::min<std::size_t>(64, node.count - 64 * word);
    std::uint64_t bits = 0;
    for (std::size_t i = 0; i < count; ++i, bin += 4 * stride) {
      __builtin_prefetch(bin + kLookAhead * 4 * stride);
      const std::uint64_t left = goes_left[*bin];
      bits = (bits >> 1) | (left << 63);
      left_count += left;
    }
    sides_[word] = bits >> (64 - count) % 64;
  }
  // Sums of integers need no order, so only the records on the wrong side change places.
  SetBits early(sides_, 0, ~std::uint64_t{0});
  SetBits late(sides_, left_count, 0);
  for (std::size_t record = early.next(); record < left_count; record = early.next()) {
    swap_words(records + record * stride, records + late.next() * stride, stride);
  }
  return {{node.first, left_count}, {node.first + left_count, node.count - left_count}};
}

void RowRecords::fill(RowRange node, std::span<const std::uint32_t> features, const Histogram& histogram) {
  if (!histogram.packed) pending_.resize(histogram.packed_size(), 0);
  std::int64_t* words = histogram.packed ? histogram.words : pending_.data();
  // Few enough rows to stay packed at any weights, and to stay in the cache from one group to the next.
  constexpr std::size_t kTurn = kMostPackedRows / Targets::kMostWeight;
  for (std::size_t first = 0; first < node.count; first += kTurn) {
    for (std::size_t channel = 0; channel < histogram.channels; ++channel) {
      const Records records{.words = &words_[(node.first + first) * stride_],
                            .count = std::min(kTurn, node.count - first),
                            .stride = stride_,
                            .target_word = byte_words_ + channel,
                            .weight_byte = weighted_ ? rows_.features() : 0};
      std::int64_t* channel_words = words + channel * histogram.channel_size();
      if (features.empty()) {
        for (const FeatureRange group : groups_) accumulate_records(records, group, channel_words);
      } else {
        accumulate_records(records, features, channel_words);
      }
    }
    if (!histogram.packed) histogram.add_pending(words);
  }
}

template <class T>
void RowRecords::add(RowRange node, T value, std::span<T> totals) const {
  const std::uint32_t* rows = words_.data() + stride_ - 1;
  for (std::size_t i = node.first; i < node.first + node.count; ++i) {
    __builtin_prefetch(rows + (i + kLookAhead) * stride_);
    totals[rows[i * stride_]] += value;
  }
}

template void RowRecords::add(RowRange, double, std::span<double>) const;
template void RowRecords::add(RowRange, std::int32_t, std::span<std::int32_t>) const;

}  // namespace wearcast::trees
