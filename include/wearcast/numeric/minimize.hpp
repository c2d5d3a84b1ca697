#pragma once

// Optimisers. Ranks that get the same bits from an objective take the same steps, so it may be collective.

#include <cstdint>
#include <functional>
#include <optional>

#include "wearcast/core/observer.hpp"
#include "wearcast/numeric/dense.hpp"

namespace wearcast::numeric {

/// Returns the value at `point` and fills `gradient`. Outside its domain it returns infinity or NaN.
/// The optimisers work best if the value and the curvature are about 1.
using Objective = std::function<double(std::span<const double> point, std::span<double> gradient)>;

/// Relative changes of an objective below this may be rounding errors.
inline constexpr double kValueNoise = 1e-7;

struct Evaluation {
  std::vector<double> point;
  double value = 0;
  std::vector<double> gradient;

  bool is_finite() const;
};

Evaluation evaluate(const Objective& objective, std::vector<double> point);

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
  /// The observer asked to stop.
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

/// L-BFGS, from a point that has been evaluated.
Minimum minimize(const Objective& objective, Evaluation start, const StoppingRule& rule,
                 const Observer& observer = keep_going);

/// Minimises the objective plus the sum of `weights[j] * |point[j]|`, by a proximal quasi-Newton method. Each
/// step solves a quadratic model exactly, so zeros are exact. `hessian` is positive definite, and BFGS
/// updates it. The rule applies to the step's length under that matrix. An element whose entry of `signs` is
/// 1 or -1 keeps that sign, or is 0. `signs` may be empty.
Minimum minimize_with_lasso(const Objective& objective, std::span<const double> weights, Square hessian,
                            std::vector<double> start, const StoppingRule& rule, const Observer& observer,
                            std::span<const int> signs = {});

/// A point along `direction` that meets the strong Wolfe conditions, trying the whole step first. Failing
/// that, any clearly lower point that it saw.
std::optional<Evaluation> search_line(const Objective& objective, const Evaluation& start,
                                      std::span<const double> direction);

}  // namespace wearcast::numeric
