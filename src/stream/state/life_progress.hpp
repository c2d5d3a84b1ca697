#pragma once

#include <cstdint>

#include "wearcast/dataset/lives.hpp"

namespace wearcast::stream {

/// How a tool's current life has gone so far. Saved states hold these bytes.
struct LifeProgress {
  /// The first value of the column that ages count from.
  double start = kMissing;
  /// The order at which the step between records was last measured.
  double measured_at = kMissing;
  std::int64_t records = 0;
  /// The latest step, and how many were clearly shorter and longer than in training.
  double step = 0;
  std::int64_t short_steps = 0;
  std::int64_t long_steps = 0;
  /// A `FailureTracker::State`.
  std::int64_t failure_state = 0;

  /// Whether a record with this event would be the first after a failure.
  bool follows_failure(double event) const { return tracker().starts_new_life(event); }
  /// Takes a record that is in order. `time` is its value of the column that ages count from.
  void advance(const Problem& problem, double order, double event, double time);
  /// Whether at least three steps have been unlike those of training, and these are most, or a fifth if
  /// shorter.
  bool has_other_rate() const;
  /// Whether the latest record ended the first three steps, and all were unlike those of training.
  bool began_at_other_rate() const;

 private:
  FailureTracker tracker() const { return {static_cast<FailureTracker::State>(failure_state & 3)}; }
};

}  // namespace wearcast::stream
