#include "grid_rows.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "wearcast/core/error.hpp"

namespace wearcast {
namespace {

/// No column holds it, while a gap must be carried on like any value.
constexpr double kAsBefore = std::numeric_limits<double>::infinity();

/// Gives the group's first value throughout, or else the latest that is not `kAsBefore`.
class Hold final : public RowState {
 public:
  explicit Hold(bool first) : first_(first) {}

  void take(std::span<double> values) override {
    for (double& value : values)
      value = held_ = (first_ ? held_ == kAsBefore : value != kAsBefore) ? value : held_;
  }
  std::vector<double> save() const override { return {held_}; }
  void restore(std::span<const double> saved) override { held_ = saved.empty() ? kAsBefore : saved[0]; }

 private:
  bool first_;
  double held_ = kAsBefore;
};

Buffer<double> scanned(const Series& series, RowState&& state, Buffer<double> values) {
  series.scan(state, values);
  return values;
}

Buffer<double> lagged(const Series& series, Buffer<double> values) {
  return scanned(series, std::move(*history_state(parse_expression("lag(x)"))), std::move(values));
}

}  // namespace

GridPlace grid_place(double order, double start, double step) {
  // 0.3 is three steps of 0.1, although the doubles do not say so.
  const double slack = 1e-9 + 4 * std::numeric_limits<double>::epsilon() * std::abs(order) / step;
  const double position = (order - start) / step;
  const double steps = std::floor(position + std::min(slack, 0.25));
  return {steps, position <= steps + slack};
}

GridRows::GridRows(const Communicator& comm, const Series& series, const Timeline& timeline)
    : series_(series),
      passed_(series.arrange(timeline.order.value_or(std::span<const double>()))),
      on_step_(series.rows()) {
  const Buffer<double> starts = scanned(series, Hold(true), passed_);
  for (std::size_t row = 0; row < passed_.size(); ++row) {
    const GridPlace place = grid_place(passed_[row], starts[row], timeline.step);
    passed_[row] = place.steps;
    on_step_[row] = place.on_step ? 1 : 0;
  }
  const Buffer<double> before = lagged(series, passed_);
  ExactSum total;
  for (std::size_t row = 0; row < passed_.size(); ++row)
    total.add(passed_[row] -= is_missing(before[row]) ? -1 : before[row]);

  constexpr double kMostStepsPerRow = 100;
  const double steps = comm.sum(total);
  const auto rows = static_cast<double>(comm.sum(std::ssize(passed_)));
  if (!(steps <= std::max(1e6, kMostStepsPerRow * rows))) {
    throw input_error(
        "--resample {} gives {:.3g} steps for {} rows, and the limit is {} a row. Use a longer step.",
        timeline.step, steps, rows, kMostStepsPerRow);
  }
  steps_ = static_cast<std::size_t>(total.value());
}

Buffer<double> GridRows::to_steps(std::span<const double> by_row) const {
  const Buffer<double> values = series_.arrange(by_row);
  const Buffer<double> before = lagged(series_, values);
  Buffer<double> steps;
  steps.reserve(steps_);
  for (std::size_t row = 0; row < values.size(); ++row) {
    steps.insert(steps.end(), static_cast<std::size_t>(passed_[row]), before[row]);
    if (passed_[row] > 0 && on_step_[row] != 0) steps.back() = values[row];
  }
  return steps;
}

Buffer<double> GridRows::to_rows(std::span<const double> by_step) const {
  Buffer<double> values(passed_.size());
  std::size_t end = 0;
  for (std::size_t row = 0; row < values.size(); ++row) {
    end += static_cast<std::size_t>(passed_[row]);
    values[row] = passed_[row] > 0 ? by_step[end - 1] : kAsBefore;
  }
  return series_.put_back(scanned(series_, Hold(false), std::move(values)));
}

}  // namespace wearcast
