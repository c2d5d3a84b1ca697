#include "linear/solver/solver.hpp"

#include <algorithm>

namespace wearcast::linear {
namespace {

/// The result's point is in coefficients.
Minimum run_round(const FitProblem& problem, const Coordinates& coordinates, Evaluation start,
                  const StoppingRule& rule, const Observer& observer) {
  if (const Penalty& penalty = problem.penalty; penalty.has_kinks()) {
    std::vector<double> weights(start.point.size());
    for (std::size_t j = 0; j < weights.size(); ++j)
      weights[j] = penalty.lasso * penalty.units[j % penalty.units.size()];
    return minimize_with_lasso(coordinates.hold_left_out(problem.objective), weights, coordinates.hessian(),
                               std::move(start.point), rule, observer, penalty.signs);
  }
  Minimum minimum = minimize(
      coordinates.whiten(problem.objective),
      {coordinates.point(start.point), start.value, coordinates.whiten(start.gradient)}, rule, observer);
  minimum.at.point =
      minimum.iterations == 0 ? std::move(start.point) : coordinates.coefficients(minimum.at.point);
  return minimum;
}

}  // namespace

Solution minimize_in_rounds(const FitProblem& problem, Coordinates coordinates, Evaluation start,
                            const LinearSettings& settings, const Observer& observer) {
  // A fit that rounding keeps further from the optimum than this is not called converged.
  constexpr double kMostNoise = 1e-6;
  // Whitening costs about as much as one step for every four columns.
  std::int64_t length =
      problem.exact_curvature ? std::min<std::int64_t>(12 + std::ssize(start.point) / 4, 40) : 40;
  for (std::int64_t done = 0;;
       length = std::min<std::int64_t>(2 * length, problem.exact_curvature ? 40 : 160)) {
    const StoppingRule rule{std::min(length, settings.max_iter - done), settings.tol,
                            std::min(coordinates.gradient_noise() + problem.noise, kMostNoise)};
    Minimum minimum = run_round(problem, coordinates, std::move(start), rule,
                                [&](std::int64_t steps, std::int64_t /*limit*/) {
                                  return observer(done + steps, settings.max_iter);
                                });
    const bool may_gain = minimum.status == Status::iteration_limit ||
                          (minimum.status == Status::stalled && minimum.iterations > 0);
    done += minimum.iterations;
    if (!may_gain || done >= settings.max_iter)
      return {std::move(minimum.at.point), minimum.status, done, largest_magnitude(minimum.at.gradient),
              minimum.at.value};
    coordinates = problem.coordinates_at(minimum.at.point);
    start = evaluate(problem.objective, std::move(minimum.at.point));
  }
}

}  // namespace wearcast::linear
