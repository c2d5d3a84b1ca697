#pragma once

#include "scheduler.hpp"
#include "wearcast/selection/grid.hpp"

namespace wearcast {

/// Pools the folds' errors.
void set_scores(std::span<const Errors> folds, const Scoring& scoring, CandidateResult& result);

/// Turns a study into jobs for the scheduler, and their outcomes into results. Those are on rank 0 alone.
class StudyRun {
 public:
  StudyRun(Scheduler& scheduler, const FitContext& context, const Split& split)
      : scheduler_(scheduler), context_(context), split_(split) {}

  /// Scores the candidates on every fold, but for those whose result has a failure already.
  void validate_all(const std::vector<Candidate>& candidates, std::vector<CandidateResult>& results);
  /// Scores each family's winner on the test set, and refits it on all rows.
  void finish(std::vector<FamilyResult>& families);

 private:
  /// The most bytes that the curves and diagnostics of one candidate take.
  double curve_bytes() const;
  /// Takes the batch's cost off `later`.
  void validate_batch(std::span<const CandidateSeries> batch, double& later,
                      std::vector<CandidateResult>& results);
  void record(std::span<Trial> folds, std::size_t stage, CandidateResult& result) const;
  /// Sets the result's training score and diagnostics, if every fold predicted the report's sample.
  void record_diagnostics(std::span<const Trial> folds, std::size_t stage, CandidateResult& result) const;
  void record_test(const Trial& trial, CandidateResult& winner) const;
  /// Frees the diagnostics of all but each family's best so far.
  void drop_diagnostics(std::vector<CandidateResult>& results) const;

  Scheduler& scheduler_;
  const FitContext& context_;
  const Split& split_;
};

}  // namespace wearcast
