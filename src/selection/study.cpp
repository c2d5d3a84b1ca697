#include "wearcast/selection/study.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <set>

#include "study_run.hpp"
#include "wearcast/core/error.hpp"
#include "wearcast/dataset/adjusted_history.hpp"
#include "wearcast/dataset/forecast.hpp"
#include "wearcast/selection/grid.hpp"
#include "wearcast/selection/sizing.hpp"

namespace wearcast {
namespace {

/// Fails the candidates that the labels rule out, while the rows' lines are still known.
std::vector<CandidateResult> blank_results(const Communicator& world, const Dataset& data,
                                           const std::vector<Candidate>& candidates) {
  std::map<std::string, std::string> failure_by_range;
  std::vector<CandidateResult> results;
  results.reserve(candidates.size());
  for (const Candidate& candidate : candidates) {
    CandidateResult& result = results.emplace_back(CandidateResult{candidate});
    std::string* failure = &result.failure;
    try {
      const LabelRange range = candidate.settled(data.problem).traits().label_range;
      const auto [known, is_new] = failure_by_range.try_emplace(range.reason);
      failure = &known->second;
      if (is_new) check_range(world, data.table, data.labels, range);
    } catch (const Error& error) {
      *failure = error.what();
    }
    result.failure = *failure;
  }
  return results;
}

/// Rank 0's choice among results, on every rank. Of equal ones, the first wins.
std::optional<std::size_t> choose(const Communicator& world, const Study& study,
                                  const std::vector<const CandidateResult*>& results) {
  std::int64_t best = -1;
  for (std::size_t i = 0; world.is_root() && i < results.size(); ++i) {
    if (results[i] == nullptr || !results[i]->failure.empty()) continue;
    if (best < 0 || study.rank_of(*results[i]) < study.rank_of(*results[static_cast<std::size_t>(best)]))
      best = static_cast<std::int64_t>(i);
  }
  world.max({&best, 1});
  return best < 0 ? std::nullopt : std::optional(static_cast<std::size_t>(best));
}

std::vector<FamilyResult> pick_winners(const Communicator& world, const Study& study,
                                       std::vector<CandidateResult> results) {
  std::vector<FamilyResult> families;
  for (CandidateResult& result : results) {
    if (families.empty() || families.back().family != result.candidate.family)
      families.push_back({result.candidate.family});
    families.back().candidates.push_back(std::move(result));
  }
  for (FamilyResult& family : families) {
    std::vector<const CandidateResult*> entrants;
    entrants.reserve(family.candidates.size());
    for (const CandidateResult& result : family.candidates) entrants.push_back(&result);
    family.winner = choose(world, study, entrants);
  }
  return families;
}

Candidate pick_best(const Communicator& world, const Study& study) {
  const std::vector<FamilyResult>& families = study.families;
  std::vector<const CandidateResult*> winners;
  winners.reserve(families.size());
  for (const FamilyResult& family : families)
    winners.push_back(family.winner ? &family.candidates[*family.winner] : nullptr);
  if (const auto best = choose(world, study, winners)) return winners[*best]->candidate;

  const auto& first = families.front().candidates;
  const auto failed =
      std::ranges::find_if(first, [](const CandidateResult& result) { return !result.failure.empty(); });
  std::string reason = failed == first.end() ? "" : failed->failure;
  world.broadcast(reason);
  throw input_error("No candidate could be fitted. {}", reason);
}

Errors baseline_errors(const FitContext& context, const Metric& metric, double part) {
  const auto& [problem, table, labels] = context.data;
  Predictions predictions;
  for (const double value : baseline_prediction(
           context.comm, problem, labels, training_rows(context.parts, part, context.forward),
           metric.name == "pinball" ? context.scoring : Scoring{.censoring = context.scoring.censoring}))
    predictions.emplace_back(context.parts.size(), value);
  Errors errors = measure_errors(context.comm, context.data, predictions, {},
                                 held_out_rows(context.parts, part), context.scoring);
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

/// The one quantile that the candidates predict, of those that predict any.
std::optional<double> common_quantile(const std::vector<Candidate>& candidates) {
  std::set<double> quantiles;
  for (const Candidate& candidate : candidates) {
    if (const auto quantile = candidate.traits().quantile) quantiles.insert(*quantile);
  }
  return quantiles.size() == 1 ? std::optional(*quantiles.begin()) : std::nullopt;
}

const Metric& usual_metric(const Dataset& data, const Scoring& scoring,
                           const std::vector<Candidate>& candidates) {
  if (data.problem.task == Task::classification)
    return metric_named(scoring.censoring ? "weighted_log_loss" : "log_loss");
  const auto is_quantile = [](const Candidate& candidate) { return candidate.traits().quantile.has_value(); };
  if (scoring.quantile && std::ranges::all_of(candidates, is_quantile)) return metric_named("pinball");
  if (!scoring.censoring || !data.labels.lives) return metric_named("rmse");
  return metric_named(data.labels.lives->are_labels ? "censored_mae" : "weighted_rmse");
}

/// The folds, and then the test set if there is one.
std::vector<double> held_out_parts(const Split& split) {
  std::vector<double> parts(split.folds.size());
  std::iota(parts.begin(), parts.end(), 0.0);
  if (split.test.rows > 0) parts.push_back(Split::kTest);
  return parts;
}

std::map<double, ConditionAdjustment> fit_adjustments(const Communicator& world, const Dataset& data,
                                                      const Split& split) {
  std::map<double, ConditionAdjustment> by_part;
  if (data.problem.conditions.empty()) return by_part;
  for (const double part : held_out_parts(split))
    by_part[part] = fit_adjustment(world, data, training_rows(split.parts, part, split.forward()));
  return by_part;
}

}  // namespace

Study run_study(const Communicator& world, const Dataset& data, const Split& split,
                const std::vector<Candidate>& candidates, const StudyOptions& options) {
  // Enough for three digits, at little cost beside a fit.
  constexpr std::int64_t kConcordanceRows = 10000;
  const auto is_asked = [&](const char* name) { return options.metric == &metric_named(name); };
  const bool of_lives =
      data.problem.has_events() || data.problem.remaining() != nullptr || is_asked("concordance");
  const Scoring scoring{.censoring = censoring_of(world, data, training_rows(split.parts, Split::kTest)),
                        .quantile = common_quantile(candidates),
                        .phm08 = is_asked("phm08"),
                        .concordance_rows = of_lives ? kConcordanceRows : 0,
                        .signal_scales = signal_scales(world, data.problem, data.table,
                                                       training_rows(split.parts, Split::kTest))};

  Study study{.ranked_by =
                  options.metric != nullptr ? options.metric : &usual_metric(data, scoring, candidates)};
  KnownLifeModels life_models;
  FitContext all_ranks{world,
                       data,
                       split.parts,
                       scoring,
                       split.forward(),
                       nullptr,
                       study.ranked_by,
                       &life_models,
                       fit_adjustments(world, data, split)};
  if (options.report != nullptr && data.problem.task != Task::forecast)
    all_ranks.sample = &study.sample.emplace(make_report_sample(world, data, *options.report, split.parts));
  score_baseline(all_ranks, split, study);
  std::vector<CandidateResult> results = blank_results(world, data, candidates);

  const Workload work{data, candidates, split.folds.size(), options.bytes_per_rank};
  Scheduler scheduler(all_ranks, size_run(work, world.size(), options.memory_limit).groups, options);
  study.rank_groups = scheduler.group_count();
  StudyRun run(scheduler, all_ranks, split);
  run.validate_all(candidates, results);
  study.families = pick_winners(world, study, std::move(results));
  run.finish(study.families);
  study.best = pick_best(world, study);
  return study;
}

Predictions held_out_predictions(const Communicator& comm, const Dataset& data, const Split& split,
                                 const Candidate& candidate, const FitOptions& options) {
  Predictions all(data.problem.outputs(), Buffer<double>(split.parts.size(), kMissing));
  for (const double part : held_out_parts(split)) {
    const RowMask held_out = held_out_rows(split.parts, part);
    const RowMask training = training_rows(split.parts, part, split.forward());
    const AdjustedDataset fold(comm, data, fit_adjustment(comm, data, training));
    const Predictions predictions = predict(
        comm, fit_pipeline(comm, fold.dataset(), training, candidate, options), fold.dataset(), held_out);
    for (std::size_t k = 0; k < all.size(); ++k) {
      for (std::size_t row = 0; row < held_out.size(); ++row)
        all[k][row] = held_out[row] != 0 ? predictions[k][row] : all[k][row];
    }
  }
  return all;
}

}  // namespace wearcast
