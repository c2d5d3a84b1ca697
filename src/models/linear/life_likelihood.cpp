#include "linear/life_likelihood.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "linear/inference.hpp"
#include "wearcast/core/error.hpp"
#include "wearcast/core/names.hpp"

namespace wearcast::linear {

ObservedLives observe_lives(const Communicator& comm, const Examples& examples, const RowMask& failed) {
  const std::span<const double> times = examples.label();
  const std::size_t count = failed.size();
  ObservedLives lives{Buffer<double>(count), std::vector<Censoring>(count), RowMask(count), RowMask(count)};
  std::array<std::int64_t, 3> counts{};
  auto& [failures, failed_at_zero, censored_at_zero] = counts;
  double shortest = std::numeric_limits<double>::infinity();
  for (std::size_t row = 0; row < count; ++row) {
    const bool positive = times[row] > 0;
    lives.censoring[row] = failed[row] == 0 ? Censoring::right : positive ? Censoring::none : Censoring::left;
    if (examples.rows[row] == 0) continue;
    lives.informative[row] = failed[row] != 0 || positive;
    lives.failed[row] = failed[row] != 0 && positive;
    if (positive) {
      failures += failed[row];
      shortest = std::min(shortest, times[row]);
    } else {
      ++(failed[row] != 0 ? failed_at_zero : censored_at_zero);
    }
  }
  comm.sum(counts);
  comm.min({&shortest, 1});
  if (failures == 0) {
    throw input_error(
        "No finite estimate exists for the AFT model: no training row has a failure{}. "
        "Check [[event]], or add tools that ran until they failed.",
        failed_at_zero > 0 ? " after time 0" : "");
  }
  lives.failures = failures;
  for (std::size_t row = 0; row < count; ++row) lives.log_times[row] = times[row] > 0 ? times[row] : shortest;
  log_in_place(lives.log_times);
  if (failed_at_zero > 0) {
    lives.warnings.push_back(
        {WarningKind::lives_of_zero,
         fmt::format("Took {} at time 0 as left-censored at {}, the smallest positive time.",
                     counted(failed_at_zero, "failure"), shortest)});
  }
  if (censored_at_zero > 0) {
    lives.warnings.push_back(
        {WarningKind::censored_at_zero,
         fmt::format("{} censored at time 0 added nothing to the fit.", counted(censored_at_zero, "row"))});
  }
  return lives;
}

LifeLikelihood::LifeLikelihood(const Columns& columns, const ObservedLives& lives, Distribution distribution)
    : columns_(columns),
      lives_(lives),
      distribution_(distribution),
      failed_weight_(weight_of(columns.comm(), lives.failed, columns.weights())) {}

double LifeLikelihood::scale(std::span<const double> coefficients) const {
  return 1 / (coefficients.back() * columns_[columns_.label()].factor);
}

RowLoss LifeLikelihood::loss() const {
  return [this](RowRange rows, std::span<RowTerms> predictors) {
    life_terms(distribution_, {&lives_.censoring[rows.first], rows.count}, predictors[0]);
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

Gram LifeLikelihood::curvature(const RowLoss& row_loss, std::span<const double> coefficients) const {
  Gram gram = std::move(curvature_grams(columns_, row_loss, coefficients).front());
  // This is from the log of the scale.
  gram.label_curvature = failed_weight_ / gram.total_weight / (coefficients.back() * coefficients.back());
  return gram;
}

Coordinates LifeLikelihood::coordinates_at(std::span<const double> coefficients, const Whitening& earlier,
                                           const Penalty& penalty) const {
  // The floor keeps steps bounded in directions that only badly fitted rows constrain.
  const RowLoss floored = [exact = loss()](RowRange rows, std::span<RowTerms> predictors) {
    exact(rows, predictors);
    RowTerms& terms = predictors[0];
    for (std::size_t i = 0; i < rows.count; ++i) {
      const double z = terms.combination[i];
      terms.curvatures[i] = std::min(terms.curvatures[i], 1e20) + 1e-6 / (1 + z * z);
    }
  };
  const Gram gram = curvature(floored, coefficients);
  const double sigma = scale(coefficients);
  return {{Whitening(earlier, gram, penalty.scaled(sigma * sigma, 0), gram.total_weight / failed_weight_)}};
}

void LifeLikelihood::summarize(std::span<const double> coefficients, const Whitening& kept, bool penalised,
                               LinearFit& fit) const {
  const double log_likelihood =
      -failed_weight_ * evaluate(objective({}), {coefficients.begin(), coefficients.end()}).value -
      weighted_sum(columns_.comm(), lives_.failed, columns_.weights(),
                   [&](std::size_t row) { return lives_.log_times[row]; });
  add_statistics(fit, {{"log_likelihood", log_likelihood}});
  if (penalised || !fit.converged) return;
  add_statistics(fit, {{"aic", 2 * (rank_of(columns_, kept) + 1 - log_likelihood)}});

  const Gram gram = curvature(loss(), coefficients);
  Whitening whitening(kept, gram, {}, gram.total_weight);
  whitening.sharpen(gram);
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
                       .curvature = whitening,
                       .to_predictor = to_predictor,
                       .scale_slope = [&](std::size_t row) { return -lives_.failed[row] / precision; }});
}

}  // namespace wearcast::linear
