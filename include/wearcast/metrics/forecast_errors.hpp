#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "wearcast/pipeline/pipeline.hpp"

namespace wearcast {

/// One forecast of one signal, for a report.
struct ForecastTrace {
  std::size_t signal = 0;
  /// Its row, as in "tool 7, cycle 120".
  std::string place;
  /// Up to and including that row.
  std::vector<double> past;
  std::vector<double> truth;
  std::vector<double> forecast;
  /// Whether it was picked for its large error. The others are spread evenly over the rows.
  bool is_worst = false;

  /// Over the steps whose true value is known.
  double squared_error() const;
};

/// The errors of some forecasts, in a form that pools over folds.
struct ForecastErrors {
  /// Weighted sums.
  struct Sums {
    double weight = 0;
    double squares = 0;
    double absolute = 0;
    /// Of the values inside the model's interval.
    double covered = 0;

    void add(const Sums& other, double scale = 1);
    double rmse() const;
  };

  std::int64_t rows = 0;
  /// By signal; see `signal_scales`.
  std::vector<double> scales;
  /// In the data's units. It is empty unless the task is a forecast.
  std::vector<Sums> by_output;
  bool has_interval = false;
  std::vector<ForecastTrace> traces;

  std::size_t horizon() const { return by_output.size() / scales.size(); }
  /// Over all its steps, in the data's units.
  Sums of_signal(std::size_t signal) const;
  /// Over all signals, each in units of its scale. Steps count from 0 here.
  Sums of_step(std::size_t step) const;
  Sums total() const;

  ForecastErrors& operator+=(const ForecastErrors& other);
  void append_to(std::string& bytes) const;
  static ForecastErrors take_from(std::string_view& bytes);
};

/// Collective. The errors of the forecasts from the masked rows, or from a sample of about `most_rows`. Only
/// targets among those rows count.
ForecastErrors measure_forecasts(const Communicator& comm, const Dataset& data, const Pipeline& pipeline,
                                 const RowMask& rows, std::vector<double> scales, std::int64_t most_rows);

/// Collective. For such a sample, each row's true values less its forecasts, row after row, on every rank. An
/// error that is not known is missing.
std::vector<double> sample_forecast_errors(const Communicator& comm, const Dataset& data,
                                           const Pipeline& pipeline, const RowMask& rows,
                                           std::int64_t most_rows);

/// The errors of repeating the last value, and the last period.
struct ForecastBaselines {
  ForecastErrors last_value;
  ForecastErrors last_period;
};

/// Collective. The periods are found in the `training` rows.
ForecastBaselines measure_baselines(const Communicator& comm, const Dataset& data, const RowMask& training,
                                    const RowMask& rows, const std::vector<double>& scales,
                                    std::int64_t most_rows);

}  // namespace wearcast
