#include "wearcast/features/design.hpp"

namespace wearcast {

std::span<const double> Feature::read(RowRange range, double* scratch) const {
  const double* values = source.data() + range.first;
  if (indicates) {
    const double category = *indicates;
    for (std::size_t i = 0; i < range.count; ++i) {
      scratch[i] = is_missing(values[i]) ? kMissing : static_cast<double>(values[i] == category);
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

std::vector<double> Feature::at(std::span<const std::size_t> rows) const {
  std::vector<double> values(rows.size());
  for (std::size_t i = 0; i < rows.size(); ++i) values[i] = source[rows[i]];
  Feature picked = *this;
  picked.source = values;
  picked.read({0, values.size()}, values.data());
  return values;
}

}  // namespace wearcast
