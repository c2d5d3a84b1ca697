#pragma once

#include "scheduler.hpp"
#include "wearcast/selection/grid.hpp"

namespace wearcast {

/// Pools the folds' errors. If the result has those of other splits, these come before them.
void set_scores(std::span<const Errors> folds, const Scoring& scoring, CandidateResult& result);

/// Turns a study into jobs for the scheduler, and their outcomes into results. Those are on rank 0 alone.
class StudyRun {
 public:
  /// The `name` tells this split's fits from those of others in a checkpoint.
  StudyRun(Scheduler& scheduler, const FitContext& context, const Split& split, std::string name)
      : scheduler_(scheduler), context_(context), split_(split), name_(std::move(name)) {}

  /// Scores the candidates on every fold, but for those whose result has a failure already.
  void validate_all(const std::vector<Candidate>& candidates, std::vector<CandidateResult>& results);
  /// Scores each family's winner on the test set, and refits it on all rows.
  void finish(std::vector<FamilyResult>& families);
  /// Scores each fold's own candidate on it.
  CandidateResult score_choices(std::span<const Candidate> by_fold);
  /// Pools the outcomes of one job for each fold.
  CandidateResult score_folds(const std::function<Job(double fold)>& job_of);

 private:
  /// The most bytes that the curves and diagnostics of one candidate take.
  double curve_bytes() const;
  /// Takes the batch's cost off `later`.
  void validate_batch(std::span<const CandidateSeries> batch, double& later,
                      std::vector<CandidateResult>& results);
  void record(std::span<Trial> folds, std::size_t stage, CandidateResult& result) const;
  /// Sets the result's training score and diagnostics, if every fold predicted the report's sample.
  void record_diagnostics(std::span<const Trial> folds, std::size_t stage, CandidateResult& result) const;
  void record_test(const Trial& trial, FamilyResult& family) const;
  /// Only where the split keeps tools whole, and no row is censored.
  std::optional<Confidence> confidence_of(std::span<const ToolSums> tools) const;
  /// Frees the diagnostics of all but each family's best so far.
  void drop_diagnostics(std::vector<CandidateResult>& results) const;

  Scheduler& scheduler_;
  const FitContext& context_;
  const Split& split_;
  std::string name_;
};

}  // namespace wearcast
