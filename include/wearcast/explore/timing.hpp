#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "wearcast/explore/correlation.hpp"

namespace wearcast {

/// Describes the steps in the order column from each row to its tool's next.
struct Sampling {
  Box steps;
  /// The shares of steps that are within a tenth of the median, and that are 0.
  double even_share = 0;
  double repeated_share = 0;
  double mean_step = 0;

  bool is_regular() const { return even_share >= 0.95 && steps.median > 0; }
};

/// How long a signal stays correlated with its own past.
struct Memory {
  /// By lag, about each tool's own mean.
  std::vector<double> autocorrelation;
  /// The lag at which the autocorrelation falls to 1/e of its value at lag 1, or 0 if that could be noise.
  double rows = 0;
};

/// A signal over time, in the bins of `Timing::times`. Empty bins are missing.
struct Trace {
  /// The extremes over all tools.
  std::vector<double> least;
  std::vector<double> most;
  /// By traced tool, its moving average. `Timing::traced_times` has the mean time of each window.
  std::vector<std::vector<double>> averages;
};

struct Timing {
  /// The median number of rows in a tool.
  std::int64_t median_rows = 0;
  /// Whether several tools start at about the same point of the order column.
  bool order_is_age = false;
  /// Whether `times` count from each tool's first row, rather than being the order column's own.
  bool from_start = true;
  std::optional<Sampling> sampling;
  std::vector<std::int64_t> lags;
  std::vector<Memory> memories;

  std::vector<double> times;
  std::vector<std::string> traced_tools;
  std::vector<std::vector<double>> traced_times;
  /// The moving averages' window, in rows.
  std::int64_t window = 1;
  std::vector<Trace> traces;
};

/// Collective. Has a memory for each of `signals`, and a trace for each of `traced`. Every level of `tools`
/// has a row, and `order`, if not null, has no gaps.
Timing measure_timing(const Communicator& comm, const Column& tools, const Column* order,
                      std::span<const Signal> signals, std::span<const Signal> traced);

}  // namespace wearcast
