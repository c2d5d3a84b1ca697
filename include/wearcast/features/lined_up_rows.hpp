#pragma once

#include <memory>
#include <span>
#include <vector>

#include "wearcast/features/history.hpp"

namespace wearcast {

class GridRows;

/// A table's rows, sorted by tool and order and shared out again, each with a window of its tool's steps. A
/// rank holds every step that its windows reach, and each only once. All calls but the getters are
/// collective.
class LinedUpRows {
 public:
  /// Windows have up to `lookback` steps, and up to `horizon` targets after them.
  LinedUpRows(const Communicator& comm, const Timeline& timeline, std::size_t lookback, std::size_t horizon);
  LinedUpRows(const LinedUpRows&) = delete;
  ~LinedUpRows();

  const Share& share() const { return share_; }
  const std::vector<RowWindow>& windows() const { return windows_; }

  /// From a value for each row of the table to one for each lined-up row.
  Buffer<double> arrange(std::span<const double> by_row) const;
  RowMask arrange(const RowMask& by_row) const;
  /// Undoes `arrange`.
  Buffer<double> put_back(std::span<const double> arranged) const;
  /// From a value for each row of the table to one for each step that this rank holds.
  Buffer<double> to_steps(std::span<const double> by_row) const;

  /// By lined-up row, whether its step differs from that of the row before. Without resampling, all do.
  RowMask first_rows_of_steps() const;
  /// Ends each window's targets before the first step that has another part than its row. A step whose part
  /// is missing ends none.
  void end_at_other_parts(std::span<const double> part_by_row);

 private:
  Buffer<double> to_own_steps(std::span<const double> by_row) const;

  Communicator comm_;
  Series series_;
  std::unique_ptr<GridRows> grid_;
  /// The rows and steps as `series_` and `grid_` leave them, and as the windows need them.
  Share sorted_rows_;
  Share sorted_steps_;
  Share share_;
  Share steps_;
  std::vector<RowWindow> windows_;
};

}  // namespace wearcast
