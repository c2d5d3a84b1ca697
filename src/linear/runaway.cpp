#include "linear/runaway.hpp"

#include <cmath>
#include <optional>

#include "linear/lbfgs.hpp"

namespace wearcast::linear {
namespace {

/// Directions have a mean square of about 1 in z. Violations with a mean square below this are rounding.
constexpr double kNoViolation = 1e-16;
constexpr StoppingRule kSearch{.max_iterations = 3000, .tolerance = 1e-13};

/// The mean over the rows of `term(change of z, lower bound is finite, upper bound is finite)`, which returns
/// a value and its slope.
template <class Term>
Objective mean_over_rows(const Columns& columns, const LifeBounds& bounds, Term term) {
  const RowLoss loss = [&bounds, term](RowRange rows, std::span<const double> change, double* slopes) {
    return BlockLoss{.value = lane_sum(rows.count, [&](std::size_t i) {
                       const auto [value, slope] =
                           term(change[i], std::isfinite(bounds.lower[rows.first + i]),
                                std::isfinite(bounds.upper[rows.first + i]));
                       slopes[i] = slope;
                       return value;
                     })};
  };
  return [&columns, loss](std::span<const double> coefficients, std::span<double> gradient) {
    const auto rows = static_cast<double>(columns.row_count());
    const double total = columns.total_loss(loss, coefficients, gradient);
    for (double& slope : gradient) slope /= rows;
    return total / rows;
  };
}

/// Half the square of a change that makes the row less likely.
std::pair<double, double> violation(double change, bool has_lower, bool has_upper) {
  const double excess = (change > 0 ? has_lower : has_upper) ? change : 0;
  return {excess * excess / 2, excess};
}

/// The change, with the sign that makes a censored row more likely.
std::pair<double, double> gain(double change, bool has_lower, bool has_upper) {
  const double sign = static_cast<double>(has_upper) - static_cast<double>(has_lower);
  return {sign * change, sign};
}

/// A point at which a convex objective is 0, with the same last element as `start`.
std::optional<std::vector<double>> find_zero(const Objective& objective, std::vector<double> start) {
  double latest = 0;
  const auto with_last_fixed = [&](std::span<const double> point, std::span<double> gradient) {
    latest = objective(point, gradient);
    gradient.back() = 0;
    return latest;
  };
  const auto until_zero = [&](std::int64_t /*done*/, std::int64_t /*limit*/) {
    return latest > kNoViolation;
  };
  Minimum minimum = minimize(with_last_fixed, std::move(start), kSearch, until_zero);
  if (minimum.at.value > kNoViolation) return std::nullopt;
  return std::move(minimum.at.point);
}

}  // namespace

bool scale_runs_to_zero(const Columns& columns, const LifeBounds& bounds, const Whitening& whitening) {
  std::vector<double> start(columns.size());
  start.back() = 1;
  return find_zero(whitening.whiten(mean_over_rows(columns, bounds, violation)), start).has_value();
}

std::vector<std::size_t> runaway_features(const Columns& columns, const LifeBounds& bounds,
                                          const Whitening& whitening, std::span<const double> spreads) {
  // Asking for a mean gain of 1 rules out standing still. The gain is linear, so one pass gives all of it.
  const std::vector<double> origin(columns.size());
  const std::vector<double> gains =
      evaluate(whitening.whiten(mean_over_rows(columns, bounds, gain)), origin).gradient;
  const Objective violations = whitening.whiten(mean_over_rows(columns, bounds, violation));
  const auto direction = find_zero(
      [&](std::span<const double> point, std::span<double> gradient) {
        const double value = violations(point, gradient);
        const double shortfall = dot(gains, point) - 1;
        add_scaled(gradient, shortfall, gains);
        return value + shortfall * shortfall / 2;
      },
      origin);
  if (!direction) return {};

  std::vector<double> effects = whitening.coefficients(*direction);
  for (std::size_t j = 0; j < effects.size(); ++j) effects[j] *= spreads[j];
  const double negligible = 1e-3 * largest_magnitude(effects);
  std::vector<std::size_t> features;
  for (std::size_t j = 1; j < columns.label(); ++j) {
    if (std::abs(effects[j]) > negligible) features.push_back(columns.feature(j));
  }
  return features;
}

}  // namespace wearcast::linear
