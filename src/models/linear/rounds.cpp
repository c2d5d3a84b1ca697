#include "linear/rounds.hpp"

#include <algorithm>

#include "linear/lasso.hpp"

namespace wearcast::linear {
namespace {

/// The result's point is in coefficients.
Minimum run_round(const Landscape& landscape, const Coordinates& coordinates, Evaluation start,
                  const StoppingRule& rule, const Observer& observer) {
  if (landscape.penalty.lasso > 0) {
    const std::vector<double> weights = landscape.penalty.lasso_weights(start.point.size());
    return minimize_with_lasso(coordinates.hold_left_out(landscape.objective), weights, coordinates.hessian(),
                               std::move(start.point), rule, observer);
  }
  Minimum minimum = minimize_from(
      coordinates.whiten(landscape.objective),
      {coordinates.point(start.point), start.value, coordinates.whiten(start.gradient)}, rule, observer);
  minimum.at.point =
      minimum.iterations == 0 ? std::move(start.point) : coordinates.coefficients(minimum.at.point);
  return minimum;
}

}  // namespace

Solution minimize_in_rounds(const Landscape& landscape, Coordinates coordinates, Evaluation start,
                            const LinearSettings& settings, const Observer& observer) {
  // A fit that rounding keeps further from the optimum than this is not called converged.
  constexpr double kMostNoise = 1e-6;
  // Whitening costs about as much as one step for every four columns.
  std::int64_t length =
      landscape.exact_curvature ? std::min<std::int64_t>(12 + std::ssize(start.point) / 4, 40) : 40;
  for (std::int64_t done = 0;;
       length = std::min<std::int64_t>(2 * length, landscape.exact_curvature ? 40 : 160)) {
    const StoppingRule rule{std::min(length, settings.max_iter - done), settings.tol,
                            std::min(coordinates.gradient_noise() + landscape.noise, kMostNoise)};
    Minimum minimum = run_round(landscape, coordinates, std::move(start), rule,
                                [&](std::int64_t steps, std::int64_t /*limit*/) {
                                  return observer(done + steps, settings.max_iter);
                                });
    const bool may_gain = minimum.status == Status::iteration_limit ||
                          (minimum.status == Status::stalled && minimum.iterations > 0);
    done += minimum.iterations;
    if (!may_gain || done >= settings.max_iter)
      return {std::move(minimum.at.point), minimum.status, done, largest_magnitude(minimum.at.gradient)};
    coordinates = landscape.coordinates_at(minimum.at.point);
    start = evaluate(landscape.objective, std::move(minimum.at.point));
  }
}

}  // namespace wearcast::linear
