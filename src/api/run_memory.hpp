#pragma once

// Whether a run of `train` or `tune` fits into the ranks' memory.

#include <span>

#include "fit_rows.hpp"
#include "wearcast/api/context.hpp"
#include "wearcast/api/train.hpp"

namespace wearcast::api {

struct PlannedFits {
  const FitRows& rows;
  std::span<const Candidate> candidates;
  /// Of `rows`. Null for a single fit.
  const Split* split = nullptr;
  /// See `Workload::budget`.
  double budget = 1e9;
};

/// Collective.
RunPlan plan_run(const Context& context, const PlannedFits& fits);

/// Collective. Returns the bytes that a rank may use, and throws an error if the work cannot fit them.
double require_memory(const Context& context, const PlannedFits& fits);

}  // namespace wearcast::api
