#include "trees/routes.hpp"

#include <algorithm>

#include "trees/binned_rows.hpp"

namespace wearcast {

WrappedThreshold WrappedThreshold::passing(const BinSplit& split, bool left) {
  const int missing_left = split.left[kMissingBin] ? 1 : 0;
  const int left_bins = split.last_left_bin + 1 + missing_left;
  // The shift takes the first bin of the side that does not pass to 0.
  if (left)
    return {static_cast<std::uint8_t>(-split.last_left_bin - 1), static_cast<std::uint8_t>(255 - left_bins)};
  return {static_cast<std::uint8_t>(missing_left), static_cast<std::uint8_t>(left_bins - 1)};
}

Routes::Routes(std::size_t slot_count) : slots(slot_count) { limits.fill(WrappedThreshold().limit); }

void Routes::set(std::size_t slot, const BinSplit& split, bool left_passes) {
  const std::size_t offset = split.feature * kColumnStride;
  const auto column = std::ranges::find(column_offsets, offset) - column_offsets.begin();
  if (column == std::ssize(column_offsets)) column_offsets.push_back(offset);
  columns[slot] = static_cast<std::uint8_t>(column);

  passing.resize(slots);
  passing[slot] = left_passes ? split.left : ~split.left;
  has_sets = has_sets || !split.is_threshold();
  const WrappedThreshold test = WrappedThreshold::passing(split, left_passes);
  shifts[slot] = test.shift;
  limits[slot] = test.limit;
}

std::size_t select_drawn(const std::uint8_t* weights, std::size_t rows, std::uint16_t* selected) {
  static const std::vector<std::uint8_t> all_passed(kTileRows, 1);
  return select_passed(all_passed.data(), weights, rows, selected);
}

}  // namespace wearcast
