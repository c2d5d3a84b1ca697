#pragma once

#include "wearcast/features/history.hpp"

namespace wearcast {

/// Resamples the columns of a table by the rule of resampling.hpp. All calls are collective.
class GridRows {
 public:
  /// Keeps a reference to `series`, which is the timeline's.
  GridRows(const Communicator& comm, const Series& series, const Timeline& timeline);

  /// The number of steps on this rank.
  std::size_t steps() const { return steps_; }
  Buffer<double> to_steps(std::span<const double> by_row) const;
  Buffer<double> to_rows(std::span<const double> by_step) const;

 private:
  const Series& series_;
  /// Each row's `NewSteps` packed into one number, in the order of `series_`.
  Buffer<double> new_steps_;
  std::size_t steps_ = 0;
};

}  // namespace wearcast
