#include <algorithm>
#include <cmath>
#include <limits>

#include "linear/results.hpp"
#include "wearcast/core/portable_math.hpp"

namespace wearcast::linear {
namespace {

/// The combination is the residual over the scale, so the label's coefficient is 1 / the scale.
RowLoss huber_loss(double epsilon) {
  return [=](RowRange rows, std::span<RowTerms> predictors) {
    RowTerms& terms = predictors[0];
    for (std::size_t i = 0; i < rows.count; ++i) {
      const double z = terms.combination[i];
      const double clipped = std::min(std::max(z, -epsilon), epsilon);
      terms.values[i] = 0.5 + clipped * (z - clipped / 2);
      terms.slopes[i] = clipped;
      // Outliers have no curvature, but a little keeps steps bounded along features that only they have.
      terms.curvatures[i] = z == clipped ? 1 : 0.1 * epsilon * epsilon / (z * z);
    }
  };
}

/// `unit` times the log of the objective. With the objective over the scale as the unit, its curvature is
/// about 1, however far outliers move the scale.
Objective log_objective(Objective mean_loss, const Penalty& penalty, double unit) {
  return [=, mean_loss = std::move(mean_loss)](std::span<const double> coefficients,
                                               std::span<double> gradient) {
    const double precision = coefficients.back();
    if (!(precision > 0)) return std::numeric_limits<double>::infinity();
    const double loss = mean_loss(coefficients, gradient);
    const double ridge = penalty.scaled(1 / precision, 0).add_ridge(coefficients, gradient);
    gradient.back() -= ridge / precision;
    for (double& slope : gradient) slope *= unit / (loss + ridge);
    gradient.back() -= unit / precision;
    return unit * portable_log((loss + ridge) / precision);
  };
}

Solution minimize_huber(const Columns& columns, const Whitening& whitening, const Penalty& penalty,
                        const GaussianSettings& settings, const Observer& observer) {
  // Below this share of the label's range, the scale is lost in the rounding of the residuals.
  constexpr double kLeastScale = 1e-11;
  constexpr double kEpsilon = std::numeric_limits<double>::epsilon();
  const RowLoss loss = huber_loss(settings.epsilon);
  const Objective mean_loss = columns.mean_loss(loss, columns.total_weight());
  const auto coordinates_at = [&](std::span<const double> coefficients) {
    const Gram inliers = std::move(curvature_grams(columns, loss, coefficients).front());
    return Coordinates{{Whitening(whitening, inliers, penalty.scaled(1 / coefficients.back(), 0))}};
  };
  Solution solution{.coefficients = whitening.least_squares()};
  for (double& coefficient : solution.coefficients) coefficient /= whitening.residual();
  // Far outliers add a large constant to the objective, so the unit grows as the fit finds them.
  for (double unit = 1, next = 1; next == 1 || next > 4 * unit;) {
    unit = next;
    const Objective objective = log_objective(mean_loss, penalty, unit);
    const std::int64_t done = solution.iterations;
    LinearSettings remaining = settings;
    remaining.max_iter -= done;
    solution = minimize_in_rounds(
        {objective, penalty, coordinates_at, 8 * kEpsilon * solution.coefficients.back(), false},
        done == 0 ? Coordinates{{whitening}} : coordinates_at(solution.coefficients),
        evaluate(objective, solution.coefficients), remaining, observer);
    solution.iterations += done;
    if (solution.coefficients.back() * kLeastScale > 1) solution.status = Status::converged;
    if (solution.status != Status::converged || solution.coefficients.back() * kLeastScale > 1) break;
    next = std::max(2.0, evaluate(mean_loss, solution.coefficients).value);
  }
  return solution;
}

}  // namespace

LinearFit fit_huber(const Columns& columns, GaussianSettings settings, const FitOptions& options) {
  settings.elastic_net_param = 0;
  const Gram gram = gram_of(columns, columns.rows());
  const double factor = columns[columns.label()].factor;
  const Penalty penalty = Penalty::of(settings, columns, gram.spreads).scaled(1 / factor, 0);
  const Whitening whitening(gram, penalty.scaled(gram.sizes.back(), 0));
  const Solution solution = whitening.fits_exactly()
                                ? Solution{whitening.least_squares()}
                                : minimize_huber(columns, whitening, penalty, settings, options.observer);
  LinearFit fit{.predictors = {solve_for_label(columns, solution.coefficients)},
                .scale = whitening.fits_exactly() ? 0 : 1 / (solution.coefficients.back() * factor)};
  record_left_out(columns, whitening, fit, options.warn);
  record_status(solution, fit, options.warn);
  if (solution.coefficients.back() > 1e9)
    options.warn({WarningKind::degenerate_fit,
                  "The Huber scale went to 0, since the model fits most rows exactly. All other rows are "
                  "treated as outliers."});
  return fit;
}

}  // namespace wearcast::linear
