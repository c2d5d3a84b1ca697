#pragma once

#include "linear/solver/whitening.hpp"

namespace wearcast::linear {

/// What a learner hands to the optimiser.
struct FitProblem {
  /// A function of the coefficients, with any ridge penalty.
  Objective objective;
  /// The solver adds the lasso part of this.
  Penalty penalty;
  /// Collective. Coordinates in which the Hessian at some coefficients is about the identity.
  std::function<Coordinates(std::span<const double>)> coordinates_at;
  /// The rounding error of the whitened gradient, beside that which the coordinates cause.
  double noise = 0;
  /// Whether `coordinates_at` is accurate enough to be worth discarding L-BFGS's history often.
  bool exact_curvature = true;
};

struct Solution {
  std::vector<double> coefficients;
  Status status = Status::converged;
  std::int64_t iterations = 0;
  /// The largest element of the last gradient.
  double gradient = 0;
  /// The objective's last value. `LeastSquares` converts it to the sum of the squared residuals.
  double value = 0;
};

/// The Hessian changes as the fit goes on. So the optimiser runs in rounds of growing length, the first in
/// `coordinates` and each later one whitened anew. `start` is an evaluation of the problem's objective.
Solution minimize_in_rounds(const FitProblem& problem, Coordinates coordinates, Evaluation start,
                            const LinearSettings& settings, const Observer& observer);

}  // namespace wearcast::linear
