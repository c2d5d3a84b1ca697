#include "wearcast/features/design.hpp"

namespace wearcast {

std::span<const double> Feature::read(RowRange range, double* scratch) const {
  const double* values = source.data() + range.first;
  if (!value_of_level.empty()) {
    for (std::size_t i = 0; i < range.count; ++i) {
      scratch[i] = is_missing(values[i]) ? kMissing : value_of_level[static_cast<std::size_t>(values[i])];
    }
    values = scratch;
  }
  if (is_missing(fill) && offset == 0 && factor == 1) return {values, range.count};
  // Copies, because a store to `scratch` might otherwise change the members and stop vectorisation.
  const double stand_in = fill;
  const double shift = offset;
  const double scale = factor;
  for (std::size_t i = 0; i < range.count; ++i) {
    scratch[i] = ((is_missing(values[i]) ? stand_in : values[i]) - shift) * scale;
  }
  return {scratch, range.count};
}

double Feature::at(std::size_t row) const {
  double scratch = 0;
  return read({row, 1}, &scratch).front();
}

}  // namespace wearcast
