#include "wearcast/features/design.hpp"

#include <algorithm>

namespace wearcast {

std::span<const double> Feature::read(RowRange range, double* scratch) const {
  const double* values = source.data() + range.first;
  if (indicates) {
    const double category = *indicates;
    for (std::size_t i = 0; i < range.count; ++i) {
      scratch[i] = is_missing(values[i]) ? kMissing : static_cast<double>(values[i] == category);
    }
    for (std::size_t i = 0; i < range.count && !times.empty(); ++i) scratch[i] *= times[range.first + i];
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

BlockReader Feature::reader() const { return std::bind_front(&Feature::read, this); }

double Feature::at(std::size_t row) const {
  double scratch = 0;
  return read({row, 1}, &scratch).front();
}

std::vector<double> Feature::at(std::span<const std::size_t> rows) const {
  const auto pick = [&](std::span<const double> column) {
    std::vector<double> picked(column.empty() ? 0 : rows.size());
    for (std::size_t i = 0; i < picked.size(); ++i) picked[i] = column[rows[i]];
    return picked;
  };
  std::vector<double> values = pick(source);
  const std::vector<double> multipliers = pick(times);
  Feature picked = *this;
  picked.source = values;
  picked.times = multipliers;
  picked.read({0, values.size()}, values.data());
  return values;
}

std::shared_ptr<const StepFeatures> features_by_step(
    const Design& design, const std::function<Buffer<double>(std::span<const double>)>& to_steps) {
  auto steps = std::make_shared<StepFeatures>(StepFeatures{design.features.size()});
  Buffer<double> scratch(design.share.rows);
  Buffer<double> moved;
  for (std::size_t j = 0; j < steps->width; ++j) {
    std::span<const double> column = design.features[j].read({0, design.share.rows}, scratch.data());
    if (to_steps) column = moved = to_steps(column);
    steps->values.resize(column.size() * steps->width);
    for (std::size_t step = 0; step < column.size(); ++step)
      steps->values[step * steps->width + j] = column[step];
  }
  return steps;
}

std::span<const double> keep(Buffer<double> values, ComputedColumns& computed) {
  return *computed.emplace_back(std::make_shared<const Buffer<double>>(std::move(values)));
}

}  // namespace wearcast
