#include "trees/row_lists.hpp"

#include <algorithm>
#include <array>

#include "trees/routes.hpp"

namespace wearcast {

RowLists::RowLists(const BinnedRows& rows)
    : rows_(rows),
      groups_(feature_groups(rows.features())),
      bins_by_row_(rows.rows() * rows.features()),
      list_(rows.rows() + kLookAhead, 0) {
  const std::size_t features = rows.features();
  for_each_block(rows.rows(), [&](RowRange block) {
    for (std::size_t feature = 0; feature < features; ++feature) {
      const std::uint8_t* column = rows.at(block.first, feature);
      std::uint8_t* first = &bins_by_row_[block.first * features + feature];
      for (std::size_t i = 0; i < block.count; ++i) first[i * features] = column[i];
    }
  });
}

std::vector<RowRange> RowLists::adopt(std::span<const std::uint8_t> slots, const std::uint8_t* weights) {
  constexpr std::size_t kSlots = 2 * Routes::kMostSlots;
  // Rows that were not drawn go to one slot more.
  const auto slot_of = [&](std::size_t row) {
    const std::size_t slot = slots[row];
    return weights == nullptr || weights[row] != 0 ? slot : kSlots;
  };
  std::array<std::uint32_t, kSlots + 1> next{};
  for (std::size_t row = 0; row < slots.size(); ++row) ++next[slot_of(row)];

  std::vector<RowRange> ranges;
  std::uint32_t first = 0;
  for (std::uint32_t& entry : next) {
    ranges.push_back({first, entry});
    first += std::exchange(entry, first);
  }
  std::uint32_t* list = list_.data();
  for (std::size_t row = 0; row < slots.size(); ++row)
    list[next[slot_of(row)]++] = static_cast<std::uint32_t>(row);
  return ranges;
}

std::pair<RowRange, RowRange> RowLists::split(RowRange node, const BinSplit& split) {
  right_rows_.resize(std::max(right_rows_.size(), node.count));
  std::uint32_t* list = list_.data() + node.first;
  std::uint32_t* right = right_rows_.data();
  const std::uint8_t* column = rows_.at(0, split.feature);
  const std::size_t tile_gap = rows_.features() * kColumnStride - kTileRows;
  const auto bin_of = [&](std::size_t row) { return column + row / kTileRows * tile_gap + row; };

  std::size_t left_count = 0;
  const auto partition = [&](auto goes_left) {
    // Each row is written to both sides and kept on one, since a branch would be wrong half the time.
    for (std::size_t i = 0; i < node.count; ++i) {
      __builtin_prefetch(bin_of(list[i + kLookAhead]));
      const std::uint32_t row = list[i];
      list[left_count] = row;
      right[i - left_count] = row;
      left_count += goes_left(*bin_of(row)) ? 1 : 0;
    }
  };
  if (split.is_threshold()) {
    partition([test = WrappedThreshold::passing(split, true)](std::uint8_t bin) { return test.passes(bin); });
  } else {
    partition([&](std::uint8_t bin) { return split.left[bin]; });
  }
  std::copy_n(right, node.count - left_count, list + left_count);
  return {{node.first, left_count}, {node.first + left_count, node.count - left_count}};
}

void RowLists::fill(RowRange node, const Targets& targets, std::span<const std::uint32_t> features,
                    const Histogram& histogram) {
  if (!histogram.packed) pending_.resize(histogram.packed_size(), 0);
  std::int64_t* words = histogram.packed ? histogram.words : pending_.data();
  // Few enough rows to stay packed at any weights, and to stay in the cache from one group to the next.
  constexpr std::size_t kTurn = kMostPackedRows / Targets::kMostWeight;
  for (std::size_t first = 0; first < node.count; first += kTurn) {
    for (std::size_t channel = 0; channel < histogram.channels; ++channel) {
      const ListedRows rows{.bins = bins_by_row_.data(),
                            .features = rows_.features(),
                            .targets = targets.channels[channel].data(),
                            .weights = targets.weights,
                            .list = {&list_[node.first + first], std::min(kTurn, node.count - first)}};
      std::int64_t* channel_words = words + channel * histogram.channel_size();
      if (features.empty()) {
        for (const FeatureRange group : groups_) accumulate_listed(rows, group, channel_words);
      } else {
        accumulate_listed(rows, features, channel_words);
      }
    }
    if (!histogram.packed) histogram.absorb(words);
  }
}

void RowLists::add(RowRange node, double value, std::span<double> totals) const {
  for (std::size_t i = node.first; i < node.first + node.count; ++i) {
    __builtin_prefetch(&totals[list_[i + kLookAhead]], 1);
    totals[list_[i]] += value;
  }
}

}  // namespace wearcast
