#pragma once

#include <vector>

#include "wearcast/features/design.hpp"

namespace wearcast::forecasters {

/// Describes one signal's window and one step ahead by a few dozen numbers, for a model of plain rows. Trees
/// cannot extrapolate, so the signal's values are given relative to a base: its mean over as many steps back
/// as the forecast looks ahead.
class WindowSummary {
 public:
  WindowSummary(std::size_t features, std::size_t lookback);

  std::size_t size() const { return size_; }
  /// Call it before `base` and `write`.
  void take(const StepFeatures& steps, const RowWindow& window, std::size_t signal, std::size_t period);

  double base(std::size_t steps_ahead) const { return mean_of_last(steps_ahead); }
  /// Writes `size` values, `stride` apart.
  void write(std::size_t steps_ahead, double* out, std::size_t stride) const;

 private:
  double mean_of_last(std::size_t count) const;

  std::vector<std::size_t> own_lags_;
  std::vector<std::size_t> mean_lengths_;
  std::vector<std::size_t> other_lags_;
  std::size_t size_;

  std::size_t period_ = 1;
  /// The signal from the window's last step backwards, and the sums of so many of those less the first.
  std::vector<double> values_;
  std::vector<double> sums_;
  /// What does not depend on the step ahead: the signal's lags and means, and then the other features.
  std::vector<double> levels_;
  std::vector<double> others_;
};

}  // namespace wearcast::forecasters
