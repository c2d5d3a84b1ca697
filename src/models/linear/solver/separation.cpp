#include "linear/solver/separation.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

namespace wearcast::linear {
namespace {

/// Directions have a mean square of about 1. Violations with a mean square below this are rounding.
constexpr double kNoViolation = 1e-16;
constexpr StoppingRule kSearch{.max_iterations = 3000, .tolerance = 1e-13};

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
  Minimum minimum =
      minimize(with_last_fixed, evaluate(with_last_fixed, std::move(start)), kSearch, until_zero);
  if (minimum.at.value > kNoViolation) return std::nullopt;
  return std::move(minimum.at.point);
}

/// Sums `term(other class's lead over the row's own)`, which returns a value and its slope.
template <class Term>
RowLoss against_each_class(std::span<const double> classes, Term term) {
  return [=](RowRange rows, std::span<RowTerms> predictors) {
    for (std::size_t i = 0; i < rows.count; ++i) {
      if (is_missing(classes[rows.first + i])) continue;
      RowTerms& own = predictors[static_cast<std::size_t>(classes[rows.first + i])];
      predictors[0].values[i] = own.slopes[i] = 0;
      for (RowTerms& other : predictors) {
        if (&other == &own) continue;
        const auto [value, slope] = term(other.combination[i] - own.combination[i]);
        predictors[0].values[i] += value;
        own.slopes[i] -= other.slopes[i] = slope;
      }
    }
  };
}

}  // namespace

DirectionEffect DirectionEffect::of_rows(const std::function<double(std::size_t)>& likelier_sign) {
  return {[=](RowRange rows, std::span<RowTerms> predictors) {
            RowTerms& terms = predictors[0];
            for (std::size_t i = 0; i < rows.count; ++i) {
              terms.slopes[i] =
                  terms.combination[i] * likelier_sign(rows.first + i) > 0 ? 0 : terms.combination[i];
              terms.values[i] = terms.slopes[i] * terms.slopes[i] / 2;
            }
          },
          [=](RowRange rows, std::span<RowTerms> predictors) {
            RowTerms& terms = predictors[0];
            for (std::size_t i = 0; i < rows.count; ++i) {
              terms.slopes[i] = likelier_sign(rows.first + i);
              terms.values[i] = terms.slopes[i] * terms.combination[i];
            }
          }};
}

DirectionEffect DirectionEffect::of_classes(std::span<const double> classes) {
  return {against_each_class(classes,
                             [](double lead) {
                               const double excess = std::max(lead, 0.0);
                               return std::pair(excess * excess / 2, excess);
                             }),
          against_each_class(classes, [](double lead) { return std::pair(-lead, -1.0); })};
}

bool scale_runs_to_zero(const Columns& columns, const DirectionEffect& effect, const Whitening& whitening) {
  std::vector<double> start(columns.size());
  start.back() = 1;
  const Coordinates coordinates{{whitening}};
  return find_zero(coordinates.whiten(columns.mean_loss(effect.violation, columns.total_weight())), start)
      .has_value();
}

std::vector<std::size_t> unbounded_features(const Columns& columns, const DirectionEffect& effect,
                                            const Coordinates& coordinates, std::span<const double> sizes) {
  const auto mean_of = [&](const RowLoss& loss) {
    return coordinates.whiten(columns.mean_loss(loss, columns.total_weight()));
  };
  // Asking for a mean gain of 1 rules out standing still. The gain is linear, so one pass gives all of it.
  const std::vector<double> origin(coordinates.parts.size() * columns.size());
  const std::vector<double> gains = evaluate(mean_of(effect.gain), origin).gradient;
  const Objective violations = mean_of(effect.violation);
  const auto direction = find_zero(
      [&](std::span<const double> point, std::span<double> gradient) {
        const double value = violations(point, gradient);
        const double shortfall = dot(gains, point) - 1;
        add_scaled(gradient, shortfall, gains);
        return value + shortfall * shortfall / 2;
      },
      origin);
  if (!direction) return {};

  const std::vector<double> change = coordinates.coefficients(*direction);
  std::vector<double> effects(columns.size());
  for (std::size_t i = 0; i < change.size(); ++i) {
    const std::size_t j = i % effects.size();
    effects[j] = std::max(effects[j], std::abs(change[i]) * sizes[j]);
  }
  const double negligible = 1e-3 * largest_magnitude(effects);
  std::vector<std::size_t> features;
  for (std::size_t j = 1; j < columns.label(); ++j) {
    if (effects[j] > negligible) features.push_back(columns.feature(j));
  }
  return features;
}

}  // namespace wearcast::linear
