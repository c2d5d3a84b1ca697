#include "history/grid_rows.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "wearcast/core/error.hpp"
#include "wearcast/features/resampling.hpp"

namespace wearcast {
namespace {

/// Marks a row without a step of its own. No column holds infinity, whereas a gap is a value to carry on.
constexpr double kAsBefore = std::numeric_limits<double>::infinity();

/// Replaces `kAsBefore` by the tool's latest other value.
class ForwardFill final : public RowState {
 public:
  void take(std::span<double> values) override {
    for (double& value : values) value = held_ = value != kAsBefore ? value : held_;
  }
  std::vector<double> save() const override { return {held_}; }
  void restore(std::span<const double> saved) override { held_ = saved.empty() ? kAsBefore : saved[0]; }

 private:
  double held_ = kAsBefore;
};

/// Replaces each order by its row's `NewSteps`. A scan has one number a row, so the sign is `ends_on_row`.
class StepCounter final : public RowState {
 public:
  explicit StepCounter(double step_length) : step_length_(step_length) {}

  static NewSteps unpack(double value) { return {std::abs(value), value < 0}; }

  void take(std::span<double> values) override {
    for (double& value : values) {
      const NewSteps steps = position_.advance(value, step_length_);
      value = steps.ends_on_row ? -steps.count : steps.count;
    }
  }
  std::vector<double> save() const override { return {position_.start, position_.latest_step}; }
  void restore(std::span<const double> saved) override {
    position_ = saved.empty() ? GridPosition() : GridPosition{saved[0], saved[1]};
  }

 private:
  double step_length_;
  GridPosition position_;
};

Buffer<double> scanned(const Series& series, RowState&& state, Buffer<double> values) {
  series.scan(state, values);
  return values;
}

}  // namespace

NewSteps GridPosition::advance(double order, double step_length) {
  if (is_missing(start)) start = order;
  // 0.3 is three steps of 0.1, although the doubles do not say so.
  const double slack = 1e-9 + 4 * std::numeric_limits<double>::epsilon() * std::abs(order) / step_length;
  const double position = (order - start) / step_length;
  const double step = std::floor(position + std::min(slack, 0.25));
  return {step - std::exchange(latest_step, step), position <= step + slack};
}

GridRows::GridRows(const Communicator& comm, const Series& series, const Timeline& timeline)
    : series_(series),
      new_steps_(scanned(series, StepCounter(timeline.step),
                         series.arrange(timeline.order.value_or(std::span<const double>())))) {
  ExactSum total;
  for (const double packed : new_steps_) total.add(StepCounter::unpack(packed).count);

  constexpr double kMostStepsPerRow = 100;
  const double steps = comm.sum(total);
  const auto rows = static_cast<double>(comm.sum(std::ssize(new_steps_)));
  if (!(steps <= std::max(1e6, kMostStepsPerRow * rows))) {
    throw input_error(
        "[[resample {}]] gives {:.3g} steps for {} rows, and the limit is {} per row. Use a longer step.",
        timeline.step, steps, rows, kMostStepsPerRow);
  }
  steps_ = static_cast<std::size_t>(total.value());
}

Buffer<double> GridRows::to_steps(std::span<const double> by_row) const {
  const Buffer<double> values = series_.arrange(by_row);
  const Buffer<double> before =
      scanned(series_, std::move(*history_state(parse_expression("lag(x)"))), values);
  Buffer<double> steps;
  steps.reserve(steps_);
  for (std::size_t row = 0; row < values.size(); ++row) {
    StepCounter::unpack(new_steps_[row]).for_each(before[row], values[row], [&](double value) {
      steps.push_back(value);
    });
  }
  return steps;
}

Buffer<double> GridRows::to_rows(std::span<const double> by_step) const {
  Buffer<double> values(new_steps_.size());
  std::size_t end = 0;
  for (std::size_t row = 0; row < values.size(); ++row) {
    const auto count = static_cast<std::size_t>(StepCounter::unpack(new_steps_[row]).count);
    end += count;
    values[row] = count > 0 ? by_step[end - 1] : kAsBefore;
  }
  return series_.put_back(scanned(series_, ForwardFill(), std::move(values)));
}

}  // namespace wearcast
