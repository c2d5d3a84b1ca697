#include "linear/life_likelihood.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "linear/inference.hpp"

namespace wearcast::linear {
namespace {

template <class Term>
double sum_over_failures(const Columns& columns, const ObservedLives& lives, Term term) {
  return weighted_sum(columns.comm(), {columns.design(), {}, lives.failed, columns.examples().weights}, term);
}

}  // namespace

LifeLikelihood::LifeLikelihood(const Columns& columns, const ObservedLives& lives, Distribution distribution)
    : columns_(columns),
      lives_(lives),
      distribution_(distribution),
      failed_weight_(columns.examples().weights
                         ? sum_over_failures(columns, lives, [](std::size_t /*row*/) { return 1.0; })
                         : static_cast<double>(lives.failures)) {}

double LifeLikelihood::scale(std::span<const double> coefficients) const {
  return 1 / (coefficients.back() * columns_[columns_.label()].factor);
}

RowLoss LifeLikelihood::loss() const {
  return [this](RowRange rows, std::span<RowTerms> predictors) {
    life_terms(distribution_, {&lives_.sightings[rows.first], rows.count}, predictors[0]);
  };
}

Objective LifeLikelihood::objective(const Penalty& penalty) const {
  return [this, penalty, mean = columns_.mean_loss(loss(), failed_weight_)](
             std::span<const double> coefficients, std::span<double> gradient) {
    if (!(coefficients.back() > 0)) return std::numeric_limits<double>::infinity();
    const double value = mean(coefficients, gradient);
    // The penalty is on coefficient * scale, and each failure's density has 1 / scale as a factor.
    const double sigma = scale(coefficients);
    const double ridge = penalty.scaled(sigma * sigma, 0).add_ridge(coefficients, gradient);
    gradient.back() -= (1 + 2 * ridge) / coefficients.back();
    return value + ridge + portable_log(sigma);
  };
}

GramRoot LifeLikelihood::curvature(const RowLoss& row_loss, std::span<const double> coefficients,
                                   double good_condition) const {
  GramRoot root = std::move(curvature_roots(columns_, row_loss, coefficients, good_condition).front());
  // The log of the scale adds to the last element alone.
  double& last = root.upper.values.back();
  last = std::sqrt(last * last +
                   failed_weight_ / root.total_weight / (coefficients.back() * coefficients.back()));
  return root;
}

Coordinates LifeLikelihood::coordinates_at(std::span<const double> coefficients, const Whitening& earlier,
                                           const Penalty& penalty) const {
  // The floor keeps steps bounded in directions that only far-off rows resist.
  const RowLoss floored = [exact = loss()](RowRange rows, std::span<RowTerms> predictors) {
    exact(rows, predictors);
    RowTerms& terms = predictors[0];
    for (std::size_t i = 0; i < rows.count; ++i) {
      const double z = terms.combination[i];
      terms.curvatures[i] = std::min(terms.curvatures[i], 1e20) + 1e-6 / (1 + z * z);
    }
  };
  const GramRoot root = curvature(floored, coefficients, kGoodForSteps);
  const double sigma = scale(coefficients);
  return {{Whitening(earlier, root, penalty.scaled(sigma * sigma, 0), root.total_weight / failed_weight_)}};
}

void LifeLikelihood::summarize(std::span<const double> coefficients, const Whitening& kept, bool penalised,
                               LinearFit& fit) const {
  const double log_likelihood =
      -failed_weight_ * evaluate(objective({}), {coefficients.begin(), coefficients.end()}).value -
      sum_over_failures(columns_, lives_, [&](std::size_t row) { return lives_.log_times[row]; });
  add_statistics(fit, {{"log_likelihood", log_likelihood}});
  if (penalised || !fit.converged) return;
  add_statistics(fit, {{"aic", 2 * (rank_of(columns_, kept) + 1 - log_likelihood)}});

  const GramRoot root = curvature(loss(), coefficients, kGoodForErrors);
  const double precision = coefficients.back();
  const auto to_predictor = [&, sigma = scale(coefficients)](std::span<double> change) {
    const double log_scale = -change.back() / precision;
    for (std::size_t j = 0; j < change.size(); ++j)
      change[j] = -sigma * (change[j] + coefficients[j] * log_scale);
    change.back() = log_scale;
  };
  fit.inference =
      infer(columns_, {.loss = loss(),
                       .coefficients = coefficients,
                       .curvature = Whitening(kept, root, {}, root.total_weight),
                       .to_predictor = to_predictor,
                       .further_slope = [&](std::size_t row) { return -lives_.failed[row] / precision; }});
}

}  // namespace wearcast::linear
