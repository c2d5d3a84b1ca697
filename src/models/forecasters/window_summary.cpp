#include "forecasters/window_summary.hpp"

#include "forecasters/forecasters.hpp"

namespace wearcast::forecasters {
namespace {

/// The step ahead, the base, and the signal at the same phase: one period back, and over all periods.
constexpr std::size_t kStepValues = 4;
/// The other features get as many lags as fit in this, and at least one each.
constexpr std::size_t kOtherValues = 48;

}  // namespace

WindowSummary::WindowSummary(std::size_t features, std::size_t lookback) {
  for (std::size_t lag = 0; lag < lookback; lag += 1 + lag / 3) own_lags_.push_back(lag);
  for (std::size_t length = 2; length < 2 * lookback; length *= 2) mean_lengths_.push_back(length);
  const std::size_t others = features - 1;
  const std::size_t count =
      std::clamp<std::size_t>(kOtherValues / std::max<std::size_t>(1, others), 1, own_lags_.size());
  other_lags_.assign(own_lags_.begin(), own_lags_.begin() + static_cast<std::ptrdiff_t>(count));
  size_ = kStepValues + own_lags_.size() + mean_lengths_.size() + others * count;
}

void WindowSummary::take(const StepFeatures& steps, const RowWindow& window, std::size_t signal,
                         std::size_t period) {
  period_ = period;
  values_.resize(window.length());
  sums_.assign(window.length() + 1, 0);
  for (std::size_t lag = 0; lag < values_.size(); ++lag) {
    values_[lag] = steps.at(window.before(lag))[signal];
    sums_[lag + 1] = sums_[lag] + (values_[lag] - values_[0]);
  }
  levels_.clear();
  for (const std::size_t lag : own_lags_) levels_.push_back(lag < values_.size() ? values_[lag] : kMissing);
  for (const std::size_t length : mean_lengths_) levels_.push_back(mean_of_last(length));
  others_.clear();
  for (const std::size_t lag : other_lags_) {
    const double* features = steps.at(window.before(lag));
    others_.insert(others_.end(), features, features + signal);
    others_.insert(others_.end(), features + signal + 1, features + steps.width);
  }
}

double WindowSummary::mean_of_last(std::size_t count) const {
  count = std::min(count, values_.size());
  return values_[0] + sums_[count] / static_cast<double>(count);
}

void WindowSummary::write(std::size_t steps_ahead, double* out, std::size_t stride) const {
  const auto put = [&](double value) {
    *out = value;
    out += stride;
  };
  const double own_base = base(steps_ahead);
  const std::size_t back = steps_to_same_phase(period_, steps_ahead);
  double sum = 0;
  double count = 0;
  for (std::size_t lag = back; period_ > 1 && lag < values_.size(); lag += period_, ++count)
    sum += values_[lag] - own_base;
  put(static_cast<double>(steps_ahead));
  put(own_base);
  put(count > 0 ? values_[back] - own_base : kMissing);
  put(count > 0 ? sum / count : kMissing);
  for (const double level : levels_) put(level - own_base);
  for (const double value : others_) put(value);
}

}  // namespace wearcast::forecasters
