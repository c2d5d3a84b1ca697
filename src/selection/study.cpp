#include "wearcast/selection/study.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <set>

#include "baseline.hpp"
#include "choice.hpp"
#include "further_splits.hpp"
#include "learning_curve.hpp"
#include "replacement_costs.hpp"
#include "study_run.hpp"
#include "wearcast/core/error.hpp"
#include "wearcast/dataset/adjusted_history.hpp"
#include "wearcast/dataset/forecast.hpp"
#include "wearcast/pipeline/model_file.hpp"
#include "wearcast/selection/comparison.hpp"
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

/// The fits on the folds of one split.
class Validation {
 public:
  /// Collective. `common` has all but what depends on the split. The `name` tells its fits from those of
  /// others. It reports its progress as `stage` of so many.
  Validation(const FitContext& common, const Split& split, const std::vector<Candidate>& candidates,
             StudyOptions options, std::string name, double stage, double stages)
      : context_{common.comm,
                 common.data,
                 split.parts,
                 common.scoring,
                 split.forward(),
                 common.sample,
                 common.metric,
                 common.life_models,
                 fit_adjustments(common.comm, common.data, split),
                 common.has_rising_labels},
        options_(std::move(options)),
        scheduler_(context_,
                   size_run({common.data, candidates, split.folds.size(), options_.bytes_per_rank},
                            common.comm.size(), options_.memory_limit)
                       .groups,
                   options_),
        run_(scheduler_, context_, split, std::move(name)) {
    options_.progress = [=, of_all = options_.progress](double done) { of_all((stage + done) / stages); };
  }

  const FitContext& context() const { return context_; }
  int rank_groups() const { return scheduler_.group_count(); }
  StudyRun& run() { return run_; }

 private:
  FitContext context_;
  StudyOptions options_;
  Scheduler scheduler_;
  StudyRun run_;
};

Scoring scoring_of(const Communicator& world, const Dataset& data, const Split& split,
                   const std::vector<Candidate>& candidates, const StudyOptions& options) {
  // Enough for three digits, at little cost beside a fit.
  constexpr std::int64_t kConcordanceRows = 10000;
  const auto is_asked = [&](const char* name) { return options.metric == &metric_named(name); };
  const bool of_lives =
      data.problem.has_events() || data.problem.remaining() != nullptr || is_asked("concordance");
  const RowMask outside_test = training_rows(split.parts, Split::kTest);
  return {.censoring = censoring_of(world, data, outside_test),
          .quantile = common_quantile(candidates),
          .phm08 = is_asked("phm08"),
          .concordance_rows = of_lives ? kConcordanceRows : 0,
          .signal_scales = signal_scales(world, data.problem, data.table, outside_test),
          .measure_every = options.measure_every};
}

}  // namespace

Study run_study(const Communicator& world, const Dataset& data, const Split& split,
                const std::vector<Candidate>& candidates, const StudyOptions& options) {
  if (options.learning_curve) check_learning_curve(split, data.problem);
  check_cost_settings(world, data, candidates.front().settings<LabelSettings>());
  const Scoring scoring = scoring_of(world, data, split, candidates, options);
  Study study{
      .ranked_by = options.metric != nullptr ? options.metric : &usual_metric(data, scoring, candidates),
      .measure_every = options.measure_every};
  KnownLifeModels life_models;
  FitContext common{
      .comm = world,
      .data = data,
      .scoring = scoring,
      .metric = study.ranked_by,
      .life_models = &life_models,
      .has_rising_labels = MonotoneFilter::fit(world, data, data.labels.present, 0, false).has_value()};
  std::vector<CandidateResult> results = blank_results(world, data, candidates);
  const auto stages = static_cast<double>(options.repeats + (options.nested ? std::ssize(split.folds) : 0));
  double stage = 0;

  for (std::size_t fold = 0; options.nested && fold < split.folds.size(); ++fold) {
    const Split inner = inner_split(world, data, split, options.split, fold);
    std::vector<CandidateResult> own = blank_results(world, data, candidates);
    Validation validation(common, inner, candidates, options, fmt::format("without fold {}, ", fold), stage++,
                          stages);
    Study within{.ranked_by = study.ranked_by};
    score_baseline(validation.context(), inner, within);
    validation.run().validate_all(candidates, own);
    within.families = pick_winners(world, within, std::move(own));
    pick_best(world, options.prefers_blend, within);
    study.nested_choices.push_back(within.best);
  }
  // The first split comes last, since only it keeps diagnostics, and only those of the winners of all
  // repeats.
  for (std::int64_t repeat = options.repeats - 1; repeat > 0; --repeat) {
    const Split other = repeated_split(world, data, split, options.split, repeat);
    Validation validation(common, other, candidates, options, fmt::format("repeat {}, ", repeat), stage++,
                          stages);
    score_baseline(validation.context(), other, study);
    validation.run().validate_all(candidates, results);
  }

  if (options.report != nullptr && data.problem.task != Task::forecast)
    common.sample = &study.sample.emplace(make_report_sample(world, data, *options.report, split.parts));
  Validation validation(common, split, candidates, options, "", stage, stages);
  score_baseline(validation.context(), split, study);
  study.rank_groups = validation.rank_groups();
  StudyRun& run = validation.run();
  run.validate_all(candidates, results);
  study.families = pick_winners(world, study, std::move(results));
  run.finish(study.families);
  pick_best(world, options.prefers_blend, study);
  if (options.nested) study.nested = run.score_choices(study.nested_choices);
  if (options.learning_curve) add_learning_curve(run, validation.context(), split, options.split.seed, study);
  if (world.is_root() && study.best.settings<LabelSettings>().failure_cost > 0)
    study.replacement = parse_model(ranked_families(study).front()->model, "The study's model").replacement;
  return study;
}

Predictions held_out_predictions(const Communicator& comm, const Dataset& data, const Split& split,
                                 const Candidate& candidate, const FitOptions& options,
                                 std::int64_t measure_every) {
  Predictions all(data.problem.outputs(), Buffer<double>(split.parts.size(), kMissing));
  const Buffer<double> measured = measure_every > 0 ? labels_as_measurements(data.labels) : Buffer<double>();
  for (const double part : held_out_parts(split)) {
    const RowMask held_out = held_out_rows(split.parts, part);
    const RowMask training = training_rows(split.parts, part, split.forward());
    const AdjustedDataset fold(comm, data, fit_adjustment(comm, data, training));
    const Pipeline pipeline = fit_pipeline(comm, fold.dataset(), training, candidate, options);
    const ToolFollower follower(comm, pipeline.course(measure_every), data.problem, data.table, held_out);
    Predictions predictions = predict(comm, pipeline, fold.dataset(), follower.rows());
    follower.apply(predictions[0], measured);
    for (std::size_t k = 0; k < all.size(); ++k) {
      for (std::size_t row = 0; row < held_out.size(); ++row)
        all[k][row] = held_out[row] != 0 ? predictions[k][row] : all[k][row];
    }
  }
  return all;
}

}  // namespace wearcast
