#include "trees/grower/rows_in_place.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

namespace wearcast::trees {
namespace {

/// With several groups of features, each takes this many tiles at a time, to pay for loading its cells.
constexpr std::size_t kTilesPerTurn = 16;

bool has_words(const Histogram& histogram) { return histogram.words != nullptr; }

}  // namespace

RowsInPlace::RowsInPlace(const BinnedRows& rows)
    : rows_(rows),
      groups_(feature_groups(rows.features())),
      slots_(rows.tiles() * kTileRows, 0),
      selected_(kTilesPerTurn * kTileRows) {}

void RowsInPlace::reset() { std::ranges::fill(slots_, 0); }

void RowsInPlace::fill(const Targets& targets, const Histogram& histogram,
                       const std::int32_t* target_of_slot) {
  pass(nullptr, targets, {&histogram, 1}, target_of_slot);
}

void RowsInPlace::route(const Routes& routes, const Targets& targets, std::span<const Histogram> histograms) {
  if (std::ranges::any_of(histograms, has_words)) {
    pass(&routes, targets, histograms);
    return;
  }
  for (std::size_t tile = 0; tile < rows_.tiles(); ++tile) {
    route_tile(routes, rows_.tile(tile), rows_.rows_of(tile).count, &slots_[tile * kTileRows]);
  }
}

void RowsInPlace::pass(const Routes* routes, const Targets& targets, std::span<const Histogram> histograms,
                       const std::int32_t* target_of_slot) {
  const std::size_t packed_size = targets.channels.size() * rows_.features() * kBinStride;
  const auto unpacked = std::ranges::count(histograms, false, &Histogram::packed);
  pending_.resize(std::max(pending_.size(), static_cast<std::size_t>(unpacked) * packed_size), 0);
  const bool discards = !std::ranges::all_of(histograms, has_words);
  if (discards) discarded_.assign(packed_size, 0);

  std::array<std::int64_t*, kSlots> words_of_slot{};
  const auto words_of = [&](std::size_t parent) -> std::int64_t*& {
    return words_of_slot[routes == nullptr ? 0 : 2 * parent + 1];
  };
  std::int64_t* spare = pending_.data();
  for (std::size_t parent = 0; parent < histograms.size(); ++parent) {
    words_of(parent) = has_words(histograms[parent]) ? histograms[parent].words : discarded_.data();
    if (!histograms[parent].packed) words_of(parent) = std::exchange(spare, spare + packed_size);
  }

  const std::size_t turn = groups_.size() * targets.channels.size() > 1 ? kTilesPerTurn : 1;
  std::vector<TileRows> waiting;
  const auto drain = [&] {
    accumulate(waiting, targets, words_of_slot.data());
    waiting.clear();
  };
  // Of many nodes, each gets few of the rows. So after a stretch of rows, only the half-full ones are
  // unpacked.
  constexpr std::int64_t kStretch = kMostPackedRows / 2 + 1;
  static_assert(kStretch >= kTileRows * Targets::kMostWeight);
  const auto unpack = [&](std::int64_t fewest_rows) {
    drain();
    for (std::size_t parent = 0; parent < histograms.size(); ++parent) {
      if (histograms[parent].packed) continue;
      std::int64_t* words = words_of(parent);
      if (packed_rows(std::reduce(words, words + kBinStride)) >= fewest_rows)
        histograms[parent].add_pending(words);
    }
    if (discards) std::ranges::fill(discarded_, 0);
  };

  std::int64_t pending_rows = 0;
  for (std::size_t tile = 0; tile < rows_.tiles(); ++tile) {
    const RowRange range = rows_.rows_of(tile);
    TileRows rows{.bins = rows_.tile(tile),
                  .weights = targets.weights == nullptr ? nullptr : targets.weights + range.first,
                  .slots = &slots_[range.first],
                  .count = range.count,
                  .target_of_slot = target_of_slot};
    std::uint16_t* selected = &selected_[tile % turn * kTileRows];
    if (routes != nullptr) route_tile(*routes, rows.bins, range.count, &slots_[range.first]);
    if (routes != nullptr || target_of_slot != nullptr) {
      rows.count = select_passed(rows.slots, rows.weights, range.count, selected);
      rows.selected = selected;
    } else if (rows.weights != nullptr) {
      rows.count = select_drawn(rows.weights, range.count, selected);
      rows.selected = selected;
    }
    const std::int64_t most_added = rows.weights == nullptr
                                        ? static_cast<std::int64_t>(rows.count)
                                        : std::accumulate(rows.weights, rows.weights + range.count, 0);
    if (pending_rows + most_added > kStretch) {
      unpack(kStretch);
      pending_rows = 0;
    }
    pending_rows += most_added;
    waiting.push_back(rows);
    if (waiting.size() == turn) drain();
  }
  unpack(1);
}

void RowsInPlace::accumulate(std::span<const TileRows> tiles, const Targets& targets,
                             std::int64_t* const* words_of_slot) const {
  for (std::size_t channel = 0; channel < targets.channels.size(); ++channel) {
    for (const FeatureRange group : groups_) {
      for (TileRows rows : tiles) {
        rows.targets = targets.channels[channel].data() + (rows.slots - slots_.data());
        accumulate_tile(rows, group, words_of_slot, channel * rows_.features() * kBinStride);
      }
    }
  }
}

}  // namespace wearcast::trees
