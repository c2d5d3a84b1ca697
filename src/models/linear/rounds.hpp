#pragma once

#include <functional>
#include <span>
#include <vector>

#include "linear/lbfgs.hpp"
#include "linear/whitening.hpp"

namespace wearcast::linear {

/// What a learner hands to the optimiser.
struct Landscape {
  /// By the coefficients, with any ridge penalty.
  Objective objective;
  /// Its lasso part is added.
  Penalty penalty;
  /// Collective. Coordinates in which the Hessian at some coefficients is about the identity.
  std::function<Coordinates(std::span<const double>)> coordinates_at;
  /// Rounding in the whitened gradient, beside that of the coordinates.
  double noise = 0;
  /// Whether those coordinates are exact enough to be worth more than the optimiser's memory.
  bool exact_curvature = true;
};

struct Solution {
  std::vector<double> coefficients;
  Status status = Status::converged;
  std::int64_t iterations = 0;
  /// The largest element of the last gradient.
  double gradient = 0;
};

/// The rows that carry the curvature show only on the way. So the optimiser runs in rounds of growing length,
/// the first in `coordinates` and each later one whitened anew. `start` is of the landscape's objective.
Solution minimize_in_rounds(const Landscape& landscape, Coordinates coordinates, Evaluation start,
                            const LinearSettings& settings, const Observer& observer);

}  // namespace wearcast::linear
