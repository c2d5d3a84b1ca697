#include "study_run.hpp"

#include "wearcast/core/format.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "wearcast/selection/comparison.hpp"
#include "wearcast/selection/final_fit.hpp"

namespace wearcast {
namespace {

/// What rank 0 may hold of the candidates' curves and lives before it reduces them to scores.
constexpr double kMostCurveBytes = 256e6;

Job validation_task(const std::vector<Candidate>& series, double part, const std::string& split) {
  return {job_name(series, fmt::format("{}fold {}", split, part)), cost_of(series.back()),
          [=](const FitContext& context, const FitOptions& options) {
            return validate(context, series, part, options);
          }};
}

}  // namespace

void set_scores(std::span<const Errors> folds, const Scoring& scoring, CandidateResult& result) {
  Errors pooled;
  if (result.repeats.empty() && !result.folds.empty()) result.repeats.push_back(result.cv.scores);
  auto place = result.folds.begin();
  for (const Errors& fold : folds) {
    pooled += fold;
    place = result.folds.insert(place, fold.metrics(scoring).scores) + 1;
  }
  result.cv = pooled.metrics(scoring);
  if (!result.repeats.empty()) {
    result.repeats.insert(result.repeats.begin(), result.cv.scores);
    for (auto& [name, value] : result.cv.scores.values) {
      value = 0;
      for (const Scores& repeat : result.repeats)
        value += repeat[name] / static_cast<double>(result.repeats.size());
    }
  }
  if (result.diagnostics) result.diagnostics->curves = std::move(pooled.curves);
}

void StudyRun::validate_all(const std::vector<Candidate>& candidates, std::vector<CandidateResult>& results) {
  // Only rank 0 knows of the failures in an earlier split.
  std::vector<std::int64_t> has_failed;
  for (CandidateResult& result : results) {
    has_failed.push_back(result.failure.empty() ? 0 : 1);
    result.diagnostics.reset();
  }
  context_.comm.max(has_failed);
  std::vector<CandidateSeries> all_series = group_into_series(candidates);
  std::erase_if(all_series, [&](const CandidateSeries& series) { return has_failed[series.front()] != 0; });
  std::map<const Family*, double> refit_costs;
  double later = 0;
  for (const CandidateSeries& series : all_series) {
    const Candidate& longest = candidates[series.back()];
    later += (refit_costs[longest.family] = cost_of(longest)) * static_cast<double>(split_.folds.size());
  }
  for (const auto& [family, cost] : refit_costs) later += cost * (split_.test.rows > 0 ? 2 : 1);

  for (std::span<const CandidateSeries> rest = all_series; !rest.empty();) {
    std::size_t count = 0;
    for (double bytes = 0; count < rest.size() && bytes < kMostCurveBytes; ++count)
      bytes += curve_bytes() * static_cast<double>(rest[count].size());
    validate_batch(rest.first(count), later, results);
    drop_diagnostics(results);
    rest = rest.subspan(count);
  }
}

void StudyRun::finish(std::vector<FamilyResult>& families) {
  std::vector<Job> tasks;
  std::vector<std::pair<FamilyResult*, CandidateResult*>> owners;
  for (FamilyResult& family : families) {
    if (!family.winner) continue;
    CandidateResult& winner = family.candidates[family.winner.value()];
    if (winner.diagnostics) winner.cv.confidence = confidence_of(winner.diagnostics->tools);
    tasks.push_back({job_name({&winner.candidate, 1}, "all rows"),
                     cost_of(winner.candidate) * static_cast<double>(final_fit_count(winner.candidate)),
                     [&](const FitContext& context, const FitOptions& options) {
                       return refit(context, winner.candidate, options);
                     }});
    if (split_.test.rows > 0) tasks.push_back(validation_task({winner.candidate}, Split::kTest, name_));
    owners.resize(tasks.size(), {&family, &winner});
  }
  std::vector<Trial> trials = scheduler_.run(tasks, 0);
  for (std::size_t task = 0; task < trials.size(); ++task) {
    const auto [family, winner] = owners[task];
    Trial& trial = trials[task];
    const bool is_refit = task == 0 || owners[task - 1] != owners[task];
    if (is_refit && !trial.failure.empty()) {
      winner->failure = "On all rows: " + trial.failure;
      family->winner.reset();
    } else if (is_refit) {
      family->model = std::move(trial.model);
      family->first_round = std::move(trial.first_round);
      family->warnings = std::move(trial.warnings);
      family->converged = trial.converged;
    } else if (!trial.failure.empty()) {
      // The test set must not change the choice, even by a failure.
      family->warnings.push_back({WarningKind::failed_candidate, "No test score: " + trial.failure});
    } else if (family->winner) {
      record_test(trial, *family);
    }
  }
}

CandidateResult StudyRun::score_choices(std::span<const Candidate> by_fold) {
  return score_folds([&](double fold) {
    return validation_task({by_fold[static_cast<std::size_t>(fold)]}, fold, "as chosen, ");
  });
}

CandidateResult StudyRun::score_folds(const std::function<Job(double)>& job_of) {
  std::vector<Job> jobs;
  jobs.reserve(split_.folds.size());
  for (std::size_t fold = 0; fold < split_.folds.size(); ++fold)
    jobs.push_back(job_of(static_cast<double>(fold)));
  std::vector<Trial> trials = scheduler_.run(jobs, 0);
  CandidateResult result;
  if (trials.empty()) return result;
  std::vector<ToolSums> tools;
  for (Trial& trial : trials) {
    for (const SamplePredictions& own : std::exchange(trial.on_sample, {}))
      tools.insert(tools.end(), own.tools.begin(), own.tools.end());
  }
  record(trials, 0, result);
  result.cv.confidence = confidence_of(tools);
  return result;
}

std::optional<Confidence> StudyRun::confidence_of(std::span<const ToolSums> tools) const {
  if (split_.validated_units() == 0 || context_.data.labels.counts.censored > 0) return std::nullopt;
  return confidence_from_tools(tools, context_.data.problem.class_count() > 0);
}

void StudyRun::record_diagnostics(std::span<const Trial> folds, std::size_t stage,
                                  CandidateResult& result) const {
  if (std::ranges::any_of(folds, [](const Trial& trial) { return trial.on_sample.empty(); })) return;
  ModelDiagnostics& diagnostics = result.diagnostics.emplace();
  std::vector<double> scores;
  for (const Trial& trial : folds) {
    trial.on_sample[stage].add_to(
        diagnostics, context_.sample != nullptr
                         ? held_out_rows(context_.sample->parts, static_cast<double>(scores.size()))
                         : RowMask());
    scores.push_back(trial.on_sample[stage].training_score);
  }
  result.training_score = spread_of(scores).mean;
}

void StudyRun::record_test(const Trial& trial, FamilyResult& family) const {
  CandidateResult& winner = family.candidates[family.winner.value()];
  if (trial.errors.front().rows() > 0) family.test = trial.errors.front().metrics(context_.scoring);
  if (trial.on_sample.empty()) return winner.diagnostics.reset();
  if (family.test) family.test->confidence = confidence_of(trial.on_sample.front().tools);
  if (winner.diagnostics && context_.sample != nullptr)
    trial.on_sample.front().add_predictions_to(*winner.diagnostics,
                                               held_out_rows(context_.sample->parts, Split::kTest));
}

void StudyRun::drop_diagnostics(std::vector<CandidateResult>& results) const {
  const Study ranking{.ranked_by = context_.metric};
  std::map<const Family*, CandidateResult*> leaders;
  for (CandidateResult& result : results) {
    if (!result.diagnostics) continue;
    const auto [leader, is_first] = leaders.try_emplace(result.candidate.family, &result);
    if (is_first) continue;
    const bool leads = ranking.rank_of(result) < ranking.rank_of(*leader->second);
    (leads ? std::exchange(leader->second, &result) : &result)->diagnostics.reset();
  }
}

double StudyRun::curve_bytes() const {
  const std::size_t classes = context_.data.problem.class_count();
  double points = 0;
  for (const Fold& fold : split_.folds)
    points += static_cast<double>(std::min(fold.rows, context_.scoring.exact_points) *
                                  static_cast<std::int64_t>(outputs_for(classes)));
  const double lives = static_cast<double>(context_.scoring.concordance_rows * std::ssize(split_.folds));
  double bytes = classes > 0 ? points * sizeof(CurvePoint) : lives * sizeof(LifePoint);
  if (const ReportSample* sample = context_.sample) {
    bytes += static_cast<double>(sample->parts.size() * sizeof(double) +
                                 std::min(sample->labels.tools.levels.size(), kMostScoredTools) *
                                     sizeof(ToolSums));
    if (sample->needs_worst_tools)
      bytes += static_cast<double>(split_.folds.size() * kWorstTools * kRowsOfWorstTool * sizeof(TracedRow));
  }
  return bytes;
}

void StudyRun::validate_batch(std::span<const CandidateSeries> batch, double& later,
                              std::vector<CandidateResult>& results) {
  std::vector<Job> tasks;
  for (const CandidateSeries& series : batch) {
    std::vector<Candidate> members;
    for (const std::size_t i : series) members.push_back(results[i].candidate);
    for (std::size_t fold = 0; fold < split_.folds.size(); ++fold)
      later -= tasks.emplace_back(validation_task(members, static_cast<double>(fold), name_)).cost;
  }
  std::vector<Trial> trials = scheduler_.run(tasks, later);
  for (std::size_t i = 0; i < batch.size() && !trials.empty(); ++i) {
    const auto folds = std::span(trials).subspan(i * split_.folds.size(), split_.folds.size());
    for (std::size_t stage = 0; stage < batch[i].size(); ++stage)
      record(folds, stage, results[batch[i][stage]]);
  }
}

void StudyRun::record(std::span<Trial> folds, std::size_t stage, CandidateResult& result) const {
  std::vector<Errors> errors;
  for (Trial& trial : folds) {
    const std::string place = "Fold " + split_.folds[errors.size()].name;
    if (!trial.failure.empty()) {
      result.failure = place + ": " + trial.failure;
      return;
    }
    errors.push_back(std::move(trial.errors[stage]));
    result.converged = result.converged && trial.converged;
    result.unseen_categories += trial.unseen_categories;
    for (const auto& [kind, text, subject] : trial.warnings)
      result.warnings.push_back({kind, fmt::format("{}: {}", place, text), subject});
  }
  record_diagnostics(folds, stage, result);
  set_scores(errors, context_.scoring, result);
}

}  // namespace wearcast
