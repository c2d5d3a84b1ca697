#pragma once

#include <algorithm>
#include <memory>
#include <vector>

#include "wearcast/models/learner.hpp"
#include "windows/feature_scaling.hpp"

namespace wearcast::detectors {

/// One way in which signals can depart from their healthy behaviour. Every feature of a design is a signal.
class Check {
 public:
  virtual ~Check() = default;

  /// The steps before a window's last that it reads.
  virtual std::size_t reach() const = 0;
  /// The error at each window's last step: a row for each window, with a value for each signal. It is 0 for a
  /// signal that the check does not judge. No window is longer than its reach needs.
  virtual Buffer<double> errors(const Design& design) const = 0;
  virtual void save(Json& json) const = 0;
};

/// Standardises signals. One that was constant gets a tiny spread, so that any change of it is large.
struct SignalScaling : FeatureScaling {
  /// Collective.
  static SignalScaling fit(const Communicator& comm, const Design& design, const RowMask& rows);

  std::size_t signals() const { return offsets.size(); }
  /// The least error that counts, in standard units. A finer one may come from rounding.
  double finest_error(std::size_t signal) const;
  double operator()(const StepFeatures& steps, std::size_t step, std::size_t signal) const {
    constexpr double kLargest = 1e4;
    return std::clamp((steps.at(step)[signal] - offsets[signal]) * factors[signal], -kLargest, kLargest);
  }
};

/// The least and the most of each signal.
struct SignalRanges {
  std::vector<double> least;
  std::vector<double> most;

  double excess(std::size_t signal, double value) const {
    return value - std::clamp(value, least[signal], most[signal]);
  }
  static SignalRanges load(const Json& json, std::size_t signals);
  void save(Json& json) const;
};

/// How a signal behaves when it is healthy, in standard units.
struct SignalHabits {
  /// The share of its variance that lies between its means in the four quarters of the rows. It is near 1 for
  /// one that drifts, as a temperature does. The rows then show only a part of what is healthy.
  double wander = 0;
  /// Whether it varies, and comes back to the same level in each quarter.
  bool recurs = false;
  /// From one step to the next. It is 0 for a constant.
  double smallest_change = 0;
  /// That change, for a sensor. It is 0 for a switch or a setting, whose changes are large beside its values.
  double resolution = 0;
};

/// The standardised last steps of an even sample of healthy rows, in the order of tools and time. It is the
/// same on every rank, so each can do a whole fit on it.
class HealthySample {
 public:
  /// The steps before each row's own.
  static constexpr std::size_t kLags = 5;

  /// Collective.
  HealthySample(const Communicator& comm, const Design& design, const RowMask& rows,
                const SignalScaling& scaling);

  std::size_t rows() const { return values_.size() / (signals_ * (kLags + 1)); }
  double at(std::size_t row, std::size_t lag, std::size_t signal) const {
    return values_[(row * (kLags + 1) + lag) * signals_ + signal];
  }
  const SignalHabits& habits(std::size_t signal) const { return habits_[signal]; }

 private:
  SignalHabits find_habits(std::size_t signal, const SignalScaling& scaling) const;

  std::size_t signals_;
  std::vector<double> values_;
  std::vector<SignalHabits> habits_;
};

/// A saved list of signals' positions, which is not empty.
std::vector<std::size_t> read_signals(const Json& json, const char* key, const SignalScaling& scaling);

// Each kind is fitted without communication, and read from what it saved.

/// Predicts each signal from its own last values.
std::unique_ptr<Check> fit_course_check(const HealthySample& sample, const SignalScaling& scaling);
std::unique_ptr<Check> load_course_check(const Json& json, const SignalScaling& scaling);

/// Predicts a signal from the others in the same row, where they explain most of it. Null if none does.
std::unique_ptr<Check> fit_relation_check(const HealthySample& sample, const SignalScaling& scaling);
std::unique_ptr<Check> load_relation_check(const Json& json, const SignalScaling& scaling);

/// Compares each of the `signals` with its value in the nearest healthy state. `noise` is every signal's mean
/// error in the course check.
std::unique_ptr<Check> fit_state_check(const HealthySample& sample, std::span<const std::size_t> signals,
                                       std::span<const double> noise, const SignalScaling& scaling);
std::unique_ptr<Check> load_state_check(const Json& json, const SignalScaling& scaling);

/// How far each signal is outside its range, which is in the data's units.
std::unique_ptr<Check> range_check(SignalRanges ranges, const SignalScaling& scaling);

/// Counts the steps for which each signal has had its present value, up to `longest`.
std::unique_ptr<Check> stuck_check(std::size_t longest);

}  // namespace wearcast::detectors
