#pragma once

#include "wearcast/selection/study.hpp"

namespace wearcast {

/// The families that have a winner, the best first.
std::vector<const FamilyResult*> ranked_families(const Study& study);

/// The mean and standard deviation of a score over the folds in which it is defined.
struct FoldSpread {
  std::int64_t folds = 0;
  double mean = kMissing;
  double sd = kMissing;
};

FoldSpread spread_of(std::span<const double> by_fold);
std::vector<double> fold_scores(const CandidateResult& result, const Metric& metric);

/// Compares two candidates fold by fold.
struct Comparison {
  /// In each fold, by how much the second is worse.
  std::vector<double> gaps;
  FoldSpread shortfall;
  std::int64_t folds_worse = 0;
  /// The p-value of the paired t test, with Nadeau and Bengio's allowance for the training rows that folds
  /// share. It is missing with one fold.
  double p_value = kMissing;

  bool is_really_worse() const { return shortfall.mean > 0 && p_value < 0.05; }
};

Comparison compare(const CandidateResult& first, const CandidateResult& second, const Metric& metric);

/// Whether the best model's score is better than the baselines' by a fifth, or by more than chance.
bool clearly_beats_baseline(const Study& study);

/// The second family's winner or, with one family, its second candidate. Null if there is none.
const CandidateResult* runner_up(const Study& study);

}  // namespace wearcast
