#pragma once

// What a forecast gives beside its predictions: intervals, and the steps until a signal crosses a limit.

#include <string>
#include <vector>

#include "wearcast/dataset/problem.hpp"

namespace wearcast {

struct ForecastInterval {
  /// The share of unseen values that it is meant to hold, at each step.
  double level = 0;
  /// By output, how far it reaches below and above the prediction.
  std::vector<double> below;
  std::vector<double> above;
  /// By signal, what those are multiplied by to hold all steps of a forecast at once.
  std::vector<double> below_for_all_steps;
  std::vector<double> above_for_all_steps;
};

/// A value that a signal should stay below, or above.
struct Limit {
  std::size_t signal = 0;
  double value = 0;
  bool is_upper = true;
  /// As in "temperature > 80".
  std::string text;
  /// Of its first result, as in "steps_until_temperature_above".
  std::string column;
};

/// Each text compares a signal with a number. Throws an input error for any other.
std::vector<Limit> parse_limits(const Problem& problem, std::span<const std::string> texts);

/// A column for each output, named PREFIX_SIGNAL_STEP. Values that are not finite become missing.
std::vector<Column> forecast_columns(const Problem& problem, const std::string& prefix, Predictions outputs);

/// `prediction_`, then any `lower_` and `upper_` columns, and then those of the limits. `table` has the rows'
/// history terms.
std::vector<Column> forecast_results(const Problem& problem, const std::optional<ForecastInterval>& interval,
                                     std::span<const Limit> limits, const Table& table,
                                     Predictions predictions);

}  // namespace wearcast
