#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "wearcast/dataset/split.hpp"
#include "wearcast/diagnostics/model_diagnostics.hpp"
#include "wearcast/selection/checkpoint.hpp"

namespace wearcast {

struct CandidateResult {
  Candidate candidate;
  /// Why it could not be fitted or scored. Such a candidate cannot win.
  std::string failure;
  bool converged = true;
  /// The scores of all out-of-fold predictions together.
  Metrics cv;
  /// Of every split. With several, the scores of `cv` are the means of `repeats`.
  std::vector<Scores> folds;
  std::vector<Scores> repeats;
  /// Held-out rows with a category that their model had not seen.
  std::int64_t unseen_categories = 0;
  /// Of its fits on the folds.
  Warnings warnings;
  /// For a report: the folds' mean score on a sample of their training rows, by the study's metric.
  double training_score = kMissing;
  /// If it is its family's winner. Without a report, it has only the errors by tool.
  std::optional<ModelDiagnostics> diagnostics;
};

struct FamilyResult {
  const Family* family = nullptr;
  std::vector<CandidateResult> candidates;
  /// Not set if every candidate failed.
  std::optional<std::size_t> winner;
  std::optional<Metrics> test;
  /// The winner, refitted on all rows, as the text of a model file.
  std::string model;
  bool converged = true;
  /// Of the fit on all rows.
  Warnings warnings;
  /// For a report: that model with its first round alone, if it has several; see `Model::first_round`.
  std::string first_round;

  const std::string& name() const { return family->name; }
  const CandidateResult& best() const { return candidates[winner.value()]; }
};

/// `families` and `baseline` are complete on rank 0 alone.
struct Study {
  std::vector<FamilyResult> families;
  Candidate best;
  const Metric* ranked_by = nullptr;
  /// The scores of a model without features; see `baseline_prediction`. A forecast's is the last value.
  CandidateResult baseline;
  std::optional<Metrics> baseline_test;
  /// For a forecast, those of repeating the last period.
  CandidateResult last_period;
  std::optional<Metrics> last_period_test;
  /// Whether the blend is the best only since no other was clearly better.
  bool is_blend_preferred = false;
  std::int64_t measure_every = 0;
  /// That of the best model.
  std::optional<ReplacementPlan> replacement;
  /// By fold, the candidate that a study without the fold would choose, and the scores of those on their
  /// folds.
  std::vector<Candidate> nested_choices;
  CandidateResult nested;
  /// The best candidate's scores by the number of tools that it learnt from.
  std::map<std::int64_t, CandidateResult> learning_curve;
  int rank_groups = 1;
  /// Set if there is to be a report.
  std::optional<ReportSample> sample;

  /// Lower is better. A candidate that stopped short of its optimum wins only if none converged.
  std::pair<bool, double> rank_of(const CandidateResult& result) const {
    return {!result.converged, result.cv.loss(*ranked_by)};
  }
};

struct StudyOptions {
  /// What a rank may hold of its group's copy of the data, with the learners' own arrays.
  double bytes_per_rank = 1e9;
  /// What a rank may hold in all.
  double memory_limit = std::numeric_limits<double>::infinity();
  Checkpoint* checkpoint = nullptr;
  /// Called on rank 0 with the share of the work that is done.
  std::function<void(double)> progress = [](double /*done*/) {};
  /// By default the log loss for classes, the pinball loss if all candidates predict one quantile, and
  /// otherwise the RMSE. With censored rows, the weighted log loss and the censored MAE take their places.
  const Metric* metric = nullptr;
  /// If set, the study gathers diagnostics for a report.
  const ReportColumns* report = nullptr;
  /// If so, the blend wins unless another family is clearly better.
  bool prefers_blend = false;
  /// See `Scoring`.
  std::int64_t measure_every = 0;
  /// What gave the split. Repeats and the inner folds of nested validation go by it.
  SplitOptions split;
  std::int64_t repeats = 1;
  bool nested = false;
  bool learning_curve = false;
};

/// Validates every candidate, picks each family's best, scores those on the test set, and refits them on all
/// rows. A family's candidates stand together. Throws an input error if all candidates fail.
Study run_study(const Communicator& world, const Dataset& data, const Split& split,
                const std::vector<Candidate>& candidates, const StudyOptions& options = {});

/// Each held-out row's prediction by the model that did not see it; missing for other rows.
Predictions held_out_predictions(const Communicator& comm, const Dataset& data, const Split& split,
                                 const Candidate& candidate, const FitOptions& options = {},
                                 std::int64_t measure_every = 0);

}  // namespace wearcast
