#pragma once

#include <cstdint>
#include <vector>

#include "linear/objective.hpp"
#include "wearcast/core/observer.hpp"

namespace wearcast::linear {

struct StoppingRule {
  std::int64_t max_iterations = 0;
  /// Converged means that no element of the gradient is larger.
  double tolerance = 0;
  /// A bound on the gradient's rounding. Below it, a gradient that has stopped falling has converged too.
  double noise = 0;
};

enum class Status {
  converged,
  iteration_limit,
  /// By the observer.
  stopped,
  /// No lower point was found, even straight downhill.
  stalled,
  /// The start is outside the objective's domain.
  not_finite,
};

struct Minimum {
  Evaluation at;
  Status status = Status::converged;
  std::int64_t iterations = 0;
};

/// L-BFGS. Ranks that get the same bits from `objective` take the same steps, so it may be collective.
Minimum minimize(const Objective& objective, std::vector<double> start, const StoppingRule& rule,
                 const Observer& observer = keep_going);
/// The same from a point that has been evaluated.
Minimum minimize_from(const Objective& objective, Evaluation start, const StoppingRule& rule,
                      const Observer& observer = keep_going);

}  // namespace wearcast::linear
