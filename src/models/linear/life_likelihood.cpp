#include "linear/life_likelihood.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "linear/inference.hpp"
#include "wearcast/core/error.hpp"
#include "wearcast/core/names.hpp"

namespace wearcast::linear {
namespace {

void add_entries_and_inspections(const Examples& examples, ObservedLives& lives) {
  const std::size_t count = lives.failed.size();
  lives.are_partly_seen = true;
  lives.log_entry_ratios = lives.log_inspection_ratios = Buffer<double>(count, kMissing);
  lives.exact = lives.failed;
  for (std::size_t row = 0; row < count; ++row) {
    const double time = examples.label()[row];
    const double entry =
        examples.entry_ages && (*examples.entry_ages)[row] > 0 ? (*examples.entry_ages)[row] : 0;
    if (lives.informative[row] != 0 && entry > 0) lives.log_entry_ratios[row] = portable_log(entry / time);
    if (lives.failed[row] == 0 || !examples.failed_after || !((*examples.failed_after)[row] < time)) continue;
    const double last_good = std::max(entry, (*examples.failed_after)[row]);
    lives.exact[row] = 0;
    lives.censoring[row] = Censoring::left;
    if (last_good > 0) lives.log_inspection_ratios[row] = portable_log(last_good / time);
  }
}

/// A loss, and its slopes by the row's z and by that at an earlier age.
struct TwoAges {
  double value;
  double slope;
  double earlier_slope;
};

/// Minus the log of the chance of failing between two values of z.
template <class Known>
TwoAges between(Known known, double earlier, double z) {
  const LossTerms start = known.above(earlier);
  const LossTerms end = known.above(z);
  const double hazard = std::min(end.value - start.value, 700.0);
  const double fails = hazard * mean_decay(hazard);
  const double odds = portable_exp(-hazard) / fails;
  return {start.value - portable_log(fails), hazard < 700 ? -end.slope * odds : 0, start.slope * (1 + odds)};
}

}  // namespace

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
         fmt::format("The label is 0 in {}, which an AFT model cannot fit exactly. It treats those as lying "
                     "somewhere below {}, the smallest positive label (left-censored). No action is needed "
                     "unless the zeros stand for missing values.",
                     counted(failed_at_zero, "row"), shortest)});
  }
  if (censored_at_zero > 0) {
    lives.warnings.push_back(
        {WarningKind::censored_at_zero,
         fmt::format("{} censored at time 0 had no effect on the fit. No action is needed.",
                     counted(censored_at_zero, "row"))});
  }
  if (examples.entry_ages || examples.failed_after) add_entries_and_inspections(examples, lives);
  return lives;
}

LifeLikelihood::LifeLikelihood(const Columns& columns, const ObservedLives& lives, Distribution distribution)
    : columns_(columns),
      lives_(lives),
      distribution_(distribution),
      failed_weight_(weight_of(columns.comm(), lives.failed, columns.weights())),
      exact_weight_(lives.are_partly_seen ? weight_of(columns.comm(), lives.exact, columns.weights())
                                          : failed_weight_) {}

double LifeLikelihood::scale(std::span<const double> coefficients) const {
  return 1 / (coefficients.back() * columns_[columns_.label()].factor);
}

RowLoss LifeLikelihood::loss() const {
  return [this](RowRange rows, std::span<RowTerms> predictors) {
    life_terms(distribution_, {&lives_.censoring[rows.first], rows.count}, predictors[0]);
  };
}

RowLoss LifeLikelihood::loss_at(std::span<const double> coefficients, std::span<double> scale_slopes) const {
  if (!lives_.are_partly_seen) return loss();
  return [this, scale_slopes, plain = loss(), precision = 1 / scale(coefficients)](
             RowRange rows, std::span<RowTerms> predictors) {
    RowTerms& terms = predictors[0];
    const std::array z = terms.combination;
    plain(rows, predictors);
    for (std::size_t i = 0; i < rows.count; ++i) {
      double by_precision = 0;
      with_distribution(distribution_, [&](auto known) {
        if (const double ratio = lives_.log_inspection_ratios[rows.first + i]; !is_missing(ratio)) {
          const TwoAges found = between(known, z[i] + precision * ratio, z[i]);
          terms.values[i] = found.value;
          terms.slopes[i] = found.slope + found.earlier_slope;
          by_precision = found.earlier_slope * ratio;
        }
        // A tool that entered late is known to have lasted until then.
        if (const double ratio = lives_.log_entry_ratios[rows.first + i]; !is_missing(ratio)) {
          const LossTerms survived = known.above(z[i] + precision * ratio);
          terms.values[i] -= survived.value;
          terms.slopes[i] -= survived.slope;
          by_precision -= survived.slope * ratio;
        }
      });
      scale_slopes[rows.first + i] = by_precision * columns_[columns_.label()].factor;
    }
  };
}

Objective LifeLikelihood::objective(const Penalty& penalty) const {
  return [this, penalty](std::span<const double> coefficients, std::span<double> gradient) {
    if (!(coefficients.back() > 0)) return std::numeric_limits<double>::infinity();
    Buffer<double> scale_slopes(lives_.exact.size());
    const double value =
        columns_.mean_loss(loss_at(coefficients, scale_slopes), failed_weight_)(coefficients, gradient);
    if (lives_.are_partly_seen)
      gradient.back() += columns_.sum([&](std::size_t row) { return scale_slopes[row]; }) / failed_weight_;
    const double exact_share = exact_weight_ / failed_weight_;
    // The penalty is on coefficient * scale, and each exact failure's density has 1 / scale as a factor.
    const double sigma = scale(coefficients);
    const double ridge = penalty.scaled(sigma * sigma, 0).add_ridge(coefficients, gradient);
    gradient.back() -= (exact_share + 2 * ridge) / coefficients.back();
    return value + ridge + exact_share * portable_log(sigma);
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

Square LifeLikelihood::exact_steps(std::span<const double> coefficients, const Square& rough) const {
  constexpr double kLength = 1e-3;
  const Objective mean = objective({});
  const auto gradient_at = [&](std::size_t j, double length) {
    std::vector<double> point(coefficients.begin(), coefficients.end());
    add_scaled(point, length, rough.row(j));
    return evaluate(mean, std::move(point)).gradient;
  };
  const Square upper = shifted_cholesky(rough.size, [&](std::size_t j, std::span<double> row) {
    const std::vector<double> change = difference(gradient_at(j, kLength), gradient_at(j, -kLength));
    for (std::size_t k = j; k < rough.size; ++k)
      row[k - j] = dot(change, rough.row(k)) * failed_weight_ / (2 * kLength);
    // A column that is left out has a step of 0.
    if (largest_magnitude(rough.row(j)) == 0) row[0] = 1;
  });
  Square steps = transposed(rough);
  for (std::size_t j = 0; j < steps.size; ++j)
    std::ranges::copy(solve_transposed(upper, steps.row(j)), steps.row(j).begin());
  return transposed(std::move(steps));
}

void LifeLikelihood::summarize(std::span<const double> coefficients, const Whitening& kept, bool penalised,
                               LinearFit& fit) const {
  const double log_likelihood =
      -failed_weight_ * evaluate(objective({}), {coefficients.begin(), coefficients.end()}).value -
      weighted_sum(columns_.comm(), exact_rows(), columns_.weights(),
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
  Buffer<double> scale_slopes(lives_.exact.size());
  const RowLoss exact_loss = loss_at(coefficients, scale_slopes);
  const auto scale_slope = [&](std::size_t row) {
    return (lives_.are_partly_seen ? scale_slopes[row] : 0) - exact_rows()[row] / precision;
  };
  Estimate estimate{.loss = exact_loss,
                    .coefficients = coefficients,
                    .curvature = whitening,
                    .to_predictor = to_predictor,
                    .scale_slope = scale_slope};
  if (lives_.are_partly_seen) estimate.steps = exact_steps(coefficients, whitening.unit_steps());
  fit.inference = infer(columns_, estimate);
}

}  // namespace wearcast::linear
