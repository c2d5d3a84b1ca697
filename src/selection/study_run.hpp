#pragma once

#include "scheduler.hpp"
#include "wearcast/selection/grid.hpp"

namespace wearcast {

/// Pools the folds' errors.
void set_scores(std::span<const Errors> folds, const Scoring& scoring, CandidateResult& result);

/// Turns a study into jobs for the scheduler, and their outcomes into results. Those are on rank 0 alone.
class StudyRun {
 public:
  StudyRun(Scheduler& scheduler, const FitContext& bench, const Split& split)
      : scheduler_(scheduler), bench_(bench), split_(split) {}

  /// Those that have failed already are skipped.
  void validate_all(const std::vector<Candidate>& candidates, std::vector<CandidateResult>& results);
  /// Scores each family's winner on the test set, and refits it on all rows.
  void finish(std::vector<FamilyResult>& families);
  /// Fits a winner on the folds again if a checkpoint had its scores, but no glimpses.
  void complete_evidence(std::vector<FamilyResult>& families);

 private:
  /// Of one candidate, at most.
  double curve_bytes() const;
  /// Takes the batch's cost off `later`.
  void validate_batch(std::span<const CandidateSeries> batch, double& later,
                      std::vector<CandidateResult>& results);
  void record(std::span<Trial> folds, std::size_t stage, CandidateResult& result) const;
  /// Sets the result's training score and evidence, if every fold has a glimpse.
  void record_glimpses(std::span<const Trial> folds, std::size_t stage, CandidateResult& result) const;
  void record_test(const Trial& trial, CandidateResult& winner) const;
  /// Keeps that of each family's best so far.
  void drop_evidence(std::vector<CandidateResult>& results) const;

  Scheduler& scheduler_;
  const FitContext& bench_;
  const Split& split_;
};

}  // namespace wearcast
