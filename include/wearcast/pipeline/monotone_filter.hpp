#pragma once

#include <optional>

#include "wearcast/dataset/labels.hpp"

namespace wearcast {

/// Keeps a tool's predictions from falling. A Kalman filter smooths them as a random walk that drifts
/// upwards, and the result is its highest level so far. The noise is estimated from the predictions' own
/// falls, so predictions that only rise stay as they are.
struct MonotoneFilter {
  /// What it remembers of one tool.
  struct State {
    double skipped_rows = 0;
    /// Since the filter started, without its first row.
    double rows = -1;
    double first = 0;
    double last = 0;
    double level = 0;
    double variance = 0;
    double highest = kMissing;
    double squared_falls = 0;
    /// The latest rows that were far above the level or, if negative, far below it.
    double far_rows = 0;
  };

  struct Result {
    double prediction;
    /// Whether it took the row for another tool's, or the earlier rows for wrong.
    bool has_restarted;
  };

  /// Of the training labels.
  double label_range = 0;
  double rows_per_tool = 1;
  /// The filter skips this many of a tool's first rows. The model's windows are not yet full there, so its
  /// predictions scatter more, and the highest of them would hold the later ones up.
  double warm_up_rows = 0;

  /// Collective. Unless it `is_required`, there is none if the labels of the masked rows do not rise within
  /// every tool, or if the tools are not known. `lookback` is the learner's.
  static std::optional<MonotoneFilter> fit(const Communicator& comm, const Dataset& data, const RowMask& rows,
                                           std::size_t lookback, bool is_required);

  /// Takes a tool's next prediction, and returns it filtered. That falls only where the predictions cannot be
  /// those of one wearing tool.
  Result next(double prediction, State& state) const;
  /// Collective. Whether the predictions of the masked rows hardly rise in the order in which they stand.
  static bool seem_out_of_order(const Communicator& comm, const Share& share, const RowMask& rows,
                                const Column& tools, std::span<const double> predictions);
};

}  // namespace wearcast
