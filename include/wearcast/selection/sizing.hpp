#pragma once

// How a run uses its ranks, and the memory that this takes.

#include <limits>

#include "wearcast/dataset/split.hpp"
#include "wearcast/models/candidate.hpp"

namespace wearcast {

struct Workload {
  const Dataset& data;
  std::span<const Candidate> candidates;
  /// 0 for a single fit.
  std::size_t folds = 0;
  /// What a rank may hold of its group's copy of the data.
  double budget = 1e9;
  /// The largest rank's bytes while the data was read and sorted, and on how many ranks.
  double reading_peak = 0;
  int reading_ranks = 1;
  /// If `data` is a copy of some rows, the rows of the whole table, which stays in memory.
  double other_rows = 0;

  /// The number of validation fits, or 1.
  std::size_t jobs() const;
};

struct Sizing {
  int ranks = 1;
  int groups = 1;
  /// The largest rank's peak, estimated.
  double bytes_per_rank = 0;
  /// That peak if the model turns out small, as trees do for labels that are easy to fit.
  double least_bytes_per_rank = 0;
};

/// With as many groups of ranks as the budget and the `limit` on a rank's bytes allow.
Sizing size_run(const Workload& work, int ranks, double limit = std::numeric_limits<double>::infinity());

/// The mean of the ranks' peaks while all of them fit one candidate. The first alone saves a model.
double mean_bytes_per_rank(const Workload& work, int ranks, const Candidate& candidate, ModelSize model);

/// Ranks that have about a minute's work each, and need no more memory than clusters usually have for a core.
Sizing suggest_size(const Workload& work);

}  // namespace wearcast
