#include "wearcast/selection/final_fit.hpp"

#include <utility>

#include "forecast_interval.hpp"
#include "replacement_costs.hpp"
#include "wearcast/core/error.hpp"
#include "wearcast/selection/study.hpp"

namespace wearcast {
namespace {

constexpr std::int64_t kFolds = 5;

/// Adds what comes from the model's errors on tools that it has not seen.
void calibrate(const Communicator& comm, const Dataset& data, const Candidate& candidate,
               const FitOptions& options, Pipeline& pipeline) {
  const auto settings = pipeline.candidate.settings<LabelSettings>();
  const Split split = make_split(comm, data, {.test_fraction = 0});
  const Buffer<double> predictions =
      std::move(held_out_predictions(comm, data, split, candidate, options)[0]);
  if (settings.failure_cost > 0 && split.validated_units() == 0)
    throw input_error("[[failure-cost]] needs several tools. Name their column with [[group]].");
  if (settings.failure_cost > 0)
    pipeline.replacement = plan_replacement(comm, data, split, predictions, settings);
  if (settings.interval == 0) return;
  const std::int64_t tools = split.validated_units();
  Interval& interval = pipeline.interval.emplace(
      fit_interval(comm, data, predictions, data.labels.present, pipeline.bounds, settings.interval, tools));
  if (tools > 0) add_reach_after_measurements(comm, data, predictions, interval);
  if (!interval.caveat().empty())
    pipeline.warnings.push_back({WarningKind::interval_coverage, interval.caveat()});
}

}  // namespace

std::int64_t final_fit_count(const Candidate& candidate) {
  const auto settings = candidate.settings<LabelSettings>();
  return settings.interval > 0 || settings.failure_cost > 0 ? 1 + kFolds : 1;
}

Pipeline fit_final(const Communicator& comm, const Dataset& data, const Candidate& candidate,
                   const FitOptions& options, const FreeableRows* freeable) {
  check_cost_settings(comm, data, candidate.settings<LabelSettings>());
  // Each fit counts its rounds from the start, and the observer sees them as one.
  std::int64_t fits_done = 0;
  std::int64_t latest = 0;
  const Observer over_all_fits = [&](std::int64_t done, std::int64_t limit) {
    if (done < std::exchange(latest, done)) ++fits_done;
    return options.observer(fits_done * limit + done, final_fit_count(candidate) * limit);
  };
  Pipeline pipeline =
      fit_pipeline(comm, data, data.labels.present, candidate, {true, over_all_fits, options.checkpoint},
                   nullptr, final_fit_count(candidate) == 1 ? freeable : nullptr);
  if (final_fit_count(pipeline.candidate) == 1) return pipeline;
  if (data.problem.task == Task::forecast) {
    pipeline.forecast_interval =
        calibrate_forecasts(comm, data, candidate, {false, over_all_fits, options.checkpoint});
    return pipeline;
  }
  calibrate(comm, data, candidate, {false, over_all_fits, options.checkpoint}, pipeline);
  return pipeline;
}

}  // namespace wearcast
