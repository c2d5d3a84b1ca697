#pragma once

#include "wearcast/features/history.hpp"

namespace wearcast {

/// Each tool's rows at even steps of the order from its first. A step has the values of the latest row up to
/// it, and a row those of the latest step. All calls are collective.
class GridRows {
 public:
  /// It refers to `series`, which is the timeline's.
  GridRows(const Communicator& comm, const Series& series, const Timeline& timeline);

  /// This rank's steps.
  std::size_t steps() const { return steps_; }
  Buffer<double> to_steps(std::span<const double> by_row) const;
  Buffer<double> to_rows(std::span<const double> by_step) const;

 private:
  const Series& series_;
  /// By arranged row: the steps since the row before, and whether the row is on the last of them.
  Buffer<double> passed_;
  RowMask on_step_;
  std::size_t steps_ = 0;
};

}  // namespace wearcast
