#include "forecast_interval.hpp"

#include <algorithm>
#include <cmath>

#include "wearcast/core/error.hpp"
#include "wearcast/dataset/adjusted_history.hpp"
#include "wearcast/dataset/split.hpp"
#include "wearcast/metrics/forecast_errors.hpp"

namespace wearcast {
namespace {

/// Every rank holds the errors of all folds.
constexpr std::int64_t kMostErrorsPerFold = 1000000;

/// The value that at most the `tail` share of the others exceed.
double upper_quantile(std::vector<double> values, double tail) {
  const auto count = static_cast<double>(values.size());
  const auto place = values.begin() + static_cast<std::ptrdiff_t>(
                                          std::min(count - 1, std::ceil((count + 1) * (1 - tail)) - 1));
  std::ranges::nth_element(values, place);
  return *place;
}

/// One side of the interval, upwards for a `sign` of 1. `errors` has a row for each forecast.
void fit_side(std::span<const double> errors, const Problem& problem, double sign, double tail,
              std::vector<double>& reaches, std::vector<double>& for_all_steps) {
  const std::size_t outputs = problem.outputs();
  for (std::size_t output = 0; output < outputs; ++output) {
    std::vector<double> own;
    for (std::size_t k = output; k < errors.size(); k += outputs) {
      if (!is_missing(errors[k])) own.push_back(sign * errors[k]);
    }
    const double reach = own.empty() ? kMissing : upper_quantile(std::move(own), tail);
    if (!std::isfinite(reach)) {
      throw input_error(
          "[[interval]] cannot be calibrated, as there is no validation error of {} at step {}. Lower "
          "[[horizon]].",
          problem.signals()[output / problem.horizon], output % problem.horizon + 1);
    }
    reaches.push_back(std::max(0.0, reach));
  }
  for (std::size_t first = 0; first < outputs; first += problem.horizon) {
    // For each forecast, the factor that would hold all its steps.
    std::vector<double> factors;
    for (std::size_t row = 0; row < errors.size(); row += outputs) {
      double& factor = factors.emplace_back(1);
      for (std::size_t output = first; output < first + problem.horizon; ++output) {
        if (reaches[output] > 0) factor = std::max(factor, sign * errors[row + output] / reaches[output]);
      }
    }
    for_all_steps.push_back(std::min(upper_quantile(std::move(factors), tail), 1e6));
  }
}

}  // namespace

ForecastInterval calibrate_forecasts(const Communicator& comm, const Dataset& data,
                                     const Candidate& candidate, const FitOptions& options) {
  const Split split = make_split(comm, data, {.test_fraction = 0});
  const std::int64_t most_rows = std::clamp<std::int64_t>(
      kMostErrorsPerFold / static_cast<std::int64_t>(data.problem.outputs()), 100, 20000);
  std::vector<double> errors;
  for (std::size_t fold = 0; fold < split.folds.size(); ++fold) {
    const RowMask training = training_rows(split.parts, static_cast<double>(fold), split.forward());
    const AdjustedDataset own(comm, data, fit_adjustment(comm, data, training));
    const Pipeline pipeline = fit_pipeline(comm, own.dataset(), training, candidate, options);
    std::ranges::copy(
        sample_forecast_errors(comm, own.dataset(), pipeline,
                               held_out_rows(split.parts, static_cast<double>(fold)), most_rows),
        std::back_inserter(errors));
  }
  ForecastInterval interval{candidate.settings<LabelSettings>().interval};
  const double tail = (1 - interval.level) / 2;
  fit_side(errors, data.problem, -1, tail, interval.below, interval.below_for_all_steps);
  fit_side(errors, data.problem, 1, tail, interval.above, interval.above_for_all_steps);
  return interval;
}

}  // namespace wearcast
