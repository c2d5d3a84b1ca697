#include "trees/grower/rows_in_place.hpp"

#include <algorithm>
#include <array>

namespace wearcast::trees {
namespace {

const std::uint8_t* weights_from(const std::uint8_t* weights, std::size_t row) {
  return weights == nullptr ? nullptr : weights + row;
}

}  // namespace

RowsInPlace::RowsInPlace(const BinnedRows& rows, HistogramFiller& filler)
    : rows_(rows), filler_(filler), slots_(rows.tiles() * kTileRows, 0) {}

void RowsInPlace::reset() { std::ranges::fill(slots_, 0); }

/// `select(rows, selected)` lists a tile's wanted rows, counted from its first, and returns their number.
template <class Select>
void RowsInPlace::pass(std::span<const Histogram> histograms, Select select) {
  std::array<std::uint16_t, kTileRows> selected;  // NOLINT(*-member-init): filled below
  filler_.begin_pass(histograms);
  for (std::size_t tile = 0; tile < rows_.tiles(); ++tile) {
    const RowRange rows = rows_.rows_of(tile);
    filler_.add_tile(rows.first, {selected.data(), select(rows, selected.data())}, &slots_[rows.first]);
  }
  filler_.end_pass();
}

void RowsInPlace::fill_with_all(const std::uint8_t* weights, const Histogram& histogram) {
  pass({&histogram, 1}, [&](RowRange rows, std::uint16_t* selected) {
    return select_drawn(weights_from(weights, rows.first), rows.count, selected);
  });
}

void RowsInPlace::fill_with_passed(const Histogram& histogram) {
  pass({&histogram, 1}, [&](RowRange rows, std::uint16_t* selected) {
    return select_passed(&slots_[rows.first], nullptr, rows.count, selected);
  });
}

void RowsInPlace::route(const Routes& routes, const std::uint8_t* weights,
                        std::span<const Histogram> histograms) {
  const bool fills =
      std::ranges::any_of(histograms, [](const Histogram& one) { return one.words != nullptr; });
  pass(fills ? histograms : histograms.first(0), [&](RowRange rows, std::uint16_t* selected) {
    route_tile(routes, rows_.at(rows.first, 0), rows.count, &slots_[rows.first]);
    return fills ? select_passed(&slots_[rows.first], weights_from(weights, rows.first), rows.count, selected)
                 : 0;
  });
}

}  // namespace wearcast::trees
