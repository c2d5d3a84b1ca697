#include "wearcast/selection/study.hpp"

#include <algorithm>
#include <map>

#include "selection/workshop.hpp"
#include "wearcast/core/error.hpp"
#include "wearcast/selection/grid.hpp"

namespace wearcast {
namespace {

/// A candidate that stopped short of its optimum wins only if none converged. Of equal ones, the first wins.
bool is_better(const CandidateResult& first, const CandidateResult& second) {
  const auto key = [](const CandidateResult& result) {
    return std::pair(!result.converged, result.cv().weighted_rmse);
  };
  return key(first) < key(second);
}

class StudyRun {
 public:
  StudyRun(Workshop& workshop, const Split& split) : workshop_(workshop), split_(split) {}

  /// Fills in the results on rank 0. Those that have failed already are skipped.
  void validate_all(const std::vector<Candidate>& candidates, std::vector<CandidateResult>& results) {
    std::vector<Series> all_series = group_into_series(candidates);
    std::erase_if(all_series, [&](const Series& series) { return !results[series.front()].failure.empty(); });
    std::vector<Job> tasks;
    std::map<const Family*, double> refit_costs;
    for (const Series& series : all_series) {
      std::vector<Candidate> members;
      for (const std::size_t i : series) members.push_back(candidates[i]);
      refit_costs[members.back().family] = cost_of(members.back());
      for (std::size_t fold = 0; fold < split_.folds.size(); ++fold)
        tasks.push_back(validation_task(members, static_cast<double>(fold)));
    }
    double later = 0;
    for (const auto& [family, cost] : refit_costs) later += cost * (split_.test.rows > 0 ? 2 : 1);

    std::vector<Trial> trials = workshop_.run(tasks, later);
    for (std::size_t task = 0; task < trials.size(); ++task) {
      const Series& series = all_series[task / split_.folds.size()];
      const std::string place = "Fold " + split_.folds[task % split_.folds.size()].name;
      for (std::size_t i = 0; i < series.size(); ++i) record(trials[task], i, place, results[series[i]]);
    }
  }

  /// Scores each family's winner on the test set, and refits it on all rows.
  void finish(std::vector<FamilyResult>& families) {
    std::vector<Job> tasks;
    std::vector<std::pair<FamilyResult*, CandidateResult*>> owners;
    for (FamilyResult& family : families) {
      if (!family.winner) continue;
      CandidateResult& winner = family.candidates[*family.winner];
      tasks.push_back({cost_of(winner.candidate), [&](const Bench& bench, const Observer& observer) {
                         return refit(bench, winner.candidate, observer);
                       }});
      if (split_.test.rows > 0) tasks.push_back(validation_task({winner.candidate}, Split::kTest));
      owners.resize(tasks.size(), {&family, &winner});
    }
    std::vector<Trial> trials = workshop_.run(tasks, 0);
    for (std::size_t task = 0; task < trials.size(); ++task) {
      const auto [family, winner] = owners[task];
      Trial& trial = trials[task];
      const bool is_refit = task == 0 || owners[task - 1] != owners[task];
      if (is_refit && !trial.failure.empty()) {
        winner->failure = "On all rows: " + trial.failure;
        family->winner.reset();
      } else if (is_refit) {
        family->model = std::move(trial.model);
        family->notes = std::move(trial.notes);
        family->converged = trial.converged;
      } else if (!trial.failure.empty()) {
        // The test set must not change the choice, even by a failure.
        family->notes.push_back("No test score: " + trial.failure);
      } else if (trial.errors.front().error.count > 0) {
        family->test = trial.errors.front().metrics();
      }
    }
  }

 private:
  static Job validation_task(const std::vector<Candidate>& series, double part) {
    return {cost_of(series.back()), [=](const Bench& bench, const Observer& observer) {
              return validate(bench, series, part, observer);
            }};
  }

  static void record(const Trial& trial, std::size_t stage, const std::string& place,
                     CandidateResult& result) {
    if (!trial.failure.empty()) {
      if (result.failure.empty()) result.failure = place + ": " + trial.failure;
      return;
    }
    result.folds.push_back(trial.errors[stage]);
    result.converged = result.converged && trial.converged;
    result.unseen_categories += trial.unseen_categories;
    for (const std::string& note : trial.notes) result.notes.push_back(fmt::format("{}: {}", place, note));
  }

  Workshop& workshop_;
  const Split& split_;
};

/// Fails the candidates that the labels rule out, while the rows' lines are still known.
std::vector<CandidateResult> blank_results(const Communicator& world, const Dataset& data,
                                           const std::vector<Candidate>& candidates) {
  std::string not_lives;
  try {
    check_lives(world, data.table, data.labels);
  } catch (const Error& error) {
    not_lives = error.what();
  }
  std::vector<CandidateResult> results;
  results.reserve(candidates.size());
  for (const Candidate& candidate : candidates)
    results.push_back({candidate, candidate.family->models_lives ? not_lives : ""});
  return results;
}

/// Rank 0's choice among results, on every rank.
std::optional<std::size_t> choose(const Communicator& world,
                                  const std::vector<const CandidateResult*>& results) {
  std::int64_t best = -1;
  for (std::size_t i = 0; world.is_root() && i < results.size(); ++i) {
    if (results[i] == nullptr || !results[i]->failure.empty()) continue;
    if (best < 0 || is_better(*results[i], *results[static_cast<std::size_t>(best)]))
      best = static_cast<std::int64_t>(i);
  }
  world.max({&best, 1});
  return best < 0 ? std::nullopt : std::optional(static_cast<std::size_t>(best));
}

std::vector<FamilyResult> pick_winners(const Communicator& world, std::vector<CandidateResult> results) {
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
    family.winner = choose(world, entrants);
  }
  return families;
}

Candidate pick_best(const Communicator& world, const std::vector<FamilyResult>& families) {
  std::vector<const CandidateResult*> winners;
  winners.reserve(families.size());
  for (const FamilyResult& family : families)
    winners.push_back(family.winner ? &family.candidates[*family.winner] : nullptr);
  if (const auto best = choose(world, winners)) return winners[*best]->candidate;

  const auto& first = families.front().candidates;
  const auto failed =
      std::ranges::find_if(first, [](const CandidateResult& result) { return !result.failure.empty(); });
  std::string reason = failed == first.end() ? "" : failed->failure;
  world.broadcast(reason);
  throw input_error("No candidate could be fitted. {}", reason);
}

Errors baseline_errors(const Bench& bench, double part) {
  const Labels& labels = bench.data.labels;
  const double mean =
      moments(bench.comm, labels.values, both(training_rows(bench.parts, part), labels.failed)).mean;
  return measure_errors(bench.comm, labels, Buffer<double>(bench.parts.size(), mean),
                        held_out_rows(bench.parts, part), bench.weights);
}

void score_baseline(const Bench& bench, const Split& split, Study& study) {
  for (std::size_t fold = 0; fold < split.folds.size(); ++fold) {
    study.baseline.folds.push_back(baseline_errors(bench, static_cast<double>(fold)));
  }
  if (study.baseline.cv().rows == 0) {
    throw input_error("Every validation row is censored, so there is no error to rank the models by.");
  }
  const Errors test = baseline_errors(bench, Split::kTest);
  if (test.error.count > 0) study.baseline_test = test.metrics();
}

}  // namespace

Metrics CandidateResult::cv() const {
  Errors pooled;
  for (const Errors& fold : folds) pooled += fold;
  return pooled.metrics();
}

Study run_study(const Communicator& world, const Dataset& data, const Split& split,
                const std::vector<Candidate>& candidates, const StudyOptions& options) {
  const CensoringWeights weights(world, data.table.share, data.labels,
                                 training_rows(split.parts, Split::kTest));
  const Bench spread{world, data, split.parts, weights};
  Study study;
  score_baseline(spread, split, study);
  std::vector<CandidateResult> results = blank_results(world, data, candidates);

  const std::size_t tasks = group_into_series(candidates).size() * split.folds.size();
  Workshop workshop(spread, tasks, options);
  study.rank_groups = workshop.group_count();
  StudyRun run(workshop, split);
  run.validate_all(candidates, results);
  study.families = pick_winners(world, std::move(results));
  run.finish(study.families);
  study.best = pick_best(world, study.families);
  return study;
}

Buffer<double> held_out_predictions(const Communicator& comm, const Dataset& data, const Split& split,
                                    const Candidate& candidate) {
  Buffer<double> all(split.parts.size(), kMissing);
  const auto fill = [&](double part) {
    const RowMask held_out = held_out_rows(split.parts, part);
    const Buffer<double> predictions =
        predict(fit_pipeline(comm, data, training_rows(split.parts, part), candidate), data.table, &held_out);
    for (std::size_t row = 0; row < all.size(); ++row)
      all[row] = held_out[row] != 0 ? predictions[row] : all[row];
  };
  for (std::size_t fold = 0; fold < split.folds.size(); ++fold) fill(static_cast<double>(fold));
  if (split.test.rows > 0) fill(Split::kTest);
  return all;
}

}  // namespace wearcast
