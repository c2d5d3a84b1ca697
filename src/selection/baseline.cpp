#include "baseline.hpp"

#include "study_run.hpp"
#include "wearcast/core/error.hpp"
#include "wearcast/dataset/forecast.hpp"

namespace wearcast {
namespace {

Errors baseline_errors(const FitContext& context, const Metric& metric, double part) {
  const auto& [problem, table, labels] = context.data;
  Predictions predictions;
  for (const double value : baseline_prediction(
           context.comm, problem, labels, training_rows(context.parts, part, context.forward),
           metric.name == "pinball" ? context.scoring : Scoring{.censoring = context.scoring.censoring}))
    predictions.emplace_back(context.parts.size(), value);
  const RowMask held_out = held_out_rows(context.parts, part);
  if (const std::int64_t every = context.scoring.measure_every; every > 0)
    ToolFollower(context.comm, {.measure_every = every}, problem, table, held_out)
        .apply(predictions[0], labels_as_measurements(labels));
  Errors errors = measure_errors(context.comm, context.data, predictions, {}, held_out, context.scoring);
  // A constant ranks nothing. That it is lowest in the folds with most of a class must not count against it.
  for (auto& curve : errors.curves) {
    for (CurvePoint& point : curve) point.probability = 0;
  }
  for (LifePoint& life : errors.lives) life.prediction = 0;
  return errors;
}

void score_forecast_baselines(const FitContext& context, const Split& split, Study& study) {
  const auto measure = [&](double part) {
    return measure_baselines(context.comm, context.data, training_rows(context.parts, part, context.forward),
                             held_out_rows(context.parts, part), context.scoring.signal_scales,
                             kMostScoredForecasts);
  };
  std::vector<Errors> last_value;
  std::vector<Errors> last_period;
  for (std::size_t fold = 0; fold < split.folds.size(); ++fold) {
    ForecastBaselines errors = measure(static_cast<double>(fold));
    last_value.push_back({.forecasts = std::move(errors.last_value)});
    last_period.push_back({.forecasts = std::move(errors.last_period)});
  }
  set_scores(last_value, context.scoring, study.baseline);
  set_scores(last_period, context.scoring, study.last_period);
  if (study.baseline.cv.rows == 0)
    throw input_error("No validation row has a later one in its fold, so no forecast can be scored.");
  if (is_missing(study.baseline.cv[study.ranked_by->name]))
    throw input_error("[[metric {}]] cannot rank forecasts. Use rmse, mse or mae.", study.ranked_by->name);
  if (split.test.rows == 0) return;
  const ForecastBaselines test = measure(Split::kTest);
  if (test.last_value.rows == 0) return;
  study.baseline_test = metrics_of(test.last_value);
  study.last_period_test = metrics_of(test.last_period);
}

}  // namespace

void score_baseline(const FitContext& context, const Split& split, Study& study) {
  if (context.data.problem.task == Task::forecast) return score_forecast_baselines(context, split, study);
  std::vector<Errors> folds(split.folds.size());
  for (std::size_t fold = 0; fold < folds.size(); ++fold)
    folds[fold] = baseline_errors(context, *study.ranked_by, static_cast<double>(fold));
  set_scores(folds, context.scoring, study.baseline);
  if (study.baseline.cv.rows == 0)
    throw input_error("Every validation row is censored, so there is no error to rank the models by.");
  if (const Metric& metric = *study.ranked_by; is_missing(study.baseline.cv[metric.name])) {
    throw input_error("[[metric {}]] cannot rank these models. {}", metric.name,
                      metric.task != context.data.problem.task
                          ? fmt::format("It is for {}.", name_of(metric.task))
                      : metric.name == "pinball" ? message("It needs [[loss quantile]], with one [[alpha]].")
                      : counts_censored_rows(metric) ? "It needs lives of which some are censored, and some "
                                                       "followed for long enough to know their label."
                                                     : "The validation rows have only one class.");
  }
  if (split.test.rows == 0) return;
  const Errors test = baseline_errors(context, *study.ranked_by, Split::kTest);
  if (test.sums.rows > 0) study.baseline_test = test.metrics(context.scoring);
}

}  // namespace wearcast
