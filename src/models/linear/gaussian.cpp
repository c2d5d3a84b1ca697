#include <algorithm>
#include <array>
#include <cmath>
#include <stdexcept>

#include "linear/inference.hpp"
#include "linear/results.hpp"

namespace wearcast::linear {
namespace {

void squared_loss(RowRange /*rows*/, std::span<RowTerms> predictors) {
  RowTerms& terms = predictors[0];
  terms.slopes = terms.combination;
  std::ranges::transform(terms.combination, terms.values.begin(),
                         [](double error) { return error * error / 2; });
}

/// The squared loss at residuals that were worked out beforehand. It refers to them.
RowLoss known_loss(std::span<const double> residuals) {
  return [=](RowRange rows, std::span<RowTerms> predictors) {
    std::copy_n(&residuals[rows.first], rows.count, predictors[0].combination.begin());
    squared_loss(rows, predictors);
  };
}

/// Half the mean squared residual over `unit` squared, with the label's coefficient held at 1.
Objective least_squares(const Columns& columns, double unit) {
  return [loss = columns.mean_loss(squared_loss, columns.total_weight() * unit * unit)](
             std::span<const double> point, std::span<double> gradient) {
    std::vector<double> coefficients(point.begin(), point.end());
    coefficients.back() = 1;
    return loss(coefficients, gradient);
  };
}

/// Each masked row's label less the predictor, as if summed with twice a double's digits and rounded once
/// (Ogita, Rump and Oishi's Dot2).
Buffer<double> precise_residuals(const Columns& columns, const LinearPredictor& predictor) {
  Buffer<double> residuals(columns.rows().size());
  std::array<double, kBlockRows> scratch{};
  for_each_block(residuals.size(), [&](RowRange block) {
    double* sums = &residuals[block.first];
    std::array<double, kBlockRows> errors{};
    std::fill_n(sums, block.count, -predictor.intercept);
    for (std::size_t j = 1; j < columns.size(); ++j) {
      const double coefficient = j == columns.label() ? 1 : -predictor.coefficients[columns.feature(j)];
      add_products_precisely(columns[j].read(block, scratch.data()), coefficient, sums, errors.data());
    }
    add_scaled({sums, block.count}, 1, errors);
  });
  return residuals;
}

/// Iterative refinement, with residuals of twice the precision. Rounded ones would cost as many digits as
/// the terms of the linear predictor cancel.
void refine(const Columns& columns, const Whitening& whitening, LinearPredictor& predictor) {
  const Buffer<double> residuals = precise_residuals(columns, predictor);
  const Evaluation found = evaluate(columns.mean_loss(known_loss(residuals), columns.total_weight()),
                                    std::vector<double>(columns.size()));
  if (!found.is_finite()) return;
  const LinearPredictor change =
      predictor_of(columns, whitening.coefficients(whitening.whiten(found.gradient)));
  predictor.intercept += change.intercept;
  add_scaled(predictor.coefficients, 1, change.coefficients);
}

void summarize(const Columns& columns, const GramRoot& root, const Whitening& whitening, bool penalised,
               LinearFit& fit) {
  const Buffer<double> residuals = precise_residuals(columns, fit.predictors[0]);
  const double deviance = columns.sum([&](std::size_t row) { return residuals[row] * residuals[row]; });
  const double size = root.sizes.back() / columns[columns.label()].factor;
  const double null_deviance = size * size * columns.total_weight();
  add_statistics(fit, {{"null_deviance", null_deviance},
                       {"deviance", deviance},
                       {"r_squared", 1 - deviance / null_deviance}});
  if (penalised || !fit.converged) return;

  const auto rows = static_cast<double>(columns.row_count());
  const double rank = rank_of(columns, whitening);
  const double null_degrees = rows - (columns.has_intercept() ? 1 : 0);
  const double degrees = rows - rank;
  if (degrees <= 0) return;
  const double dispersion = deviance / degrees;
  const double f = (null_deviance - deviance) / (null_degrees - degrees) / dispersion;
  add_statistics(fit, {{"null_df", null_degrees},
                       {"residual_df", degrees},
                       {"dispersion", dispersion},
                       {"residual_std_error", std::sqrt(dispersion)},
                       {"adjusted_r_squared", 1 - dispersion / (null_deviance / null_degrees)},
                       {"f_statistic", f},
                       {"aic", gaussian_aic(columns, deviance) + 2 * rank}});
  const Whitening curvature(whitening, root, {}, columns.total_weight());
  const std::vector<double> origin(columns.size());
  fit.inference = infer(columns, {.loss = known_loss(residuals),
                                  .coefficients = origin,
                                  .curvature = curvature,
                                  .dispersion = dispersion,
                                  .adjustment = (rows - 1) / degrees});
  fit.inference->degrees = degrees;
}

LinearFit fit_least_squares(const Columns& columns, const LinearSettings& settings,
                            const FitOptions& options) {
  const GramRoot root = gram_root(columns, columns.rows(), kConditionForErrors);
  const double unit = root.sizes.back() > 0 ? root.sizes.back() : 1;
  const double factor = columns[columns.label()].factor;
  // glmnet and Spark standardise the label too, which divides the ridge by its standard deviation.
  const Penalty asked = Penalty::of(settings, columns, root)
                            .scaled(factor / (root.spreads.back() > 0 ? root.spreads.back() : 1), factor);
  Whitening whitening(columns, root, asked);
  std::vector<double> start =
      asked.lasso > 0 ? std::vector<double>(columns.size()) : whitening.least_squares();
  start.back() = 0;
  whitening.leave_out_label();

  const Penalty penalty = asked.scaled(1 / (unit * unit), 1 / (unit * unit));
  const Coordinates coordinates{{Whitening(whitening, root, penalty, 1 / (unit * unit))}};
  const Objective objective = penalty.with_ridge(least_squares(columns, unit));
  Solution solution =
      minimize_in_rounds({objective, penalty,
                          [&](std::span<const double> /*coefficients*/) { return Coordinates(coordinates); }},
                         coordinates, evaluate(objective, std::move(start)), settings, options.observer);
  solution.coefficients.back() = 1;
  LinearFit fit{.predictors = {solve_for_label(columns, solution.coefficients)}};
  if (!asked.any()) refine(columns, whitening, fit.predictors[0]);
  record_left_out(columns, whitening, fit, options.warn);
  record_status(solution, fit, options.warn);
  if (options.summarize) summarize(columns, root, whitening, asked.any(), fit);
  return fit;
}

}  // namespace

LinearFit fit_gaussian(const Communicator& comm, const Examples& examples, const GaussianSettings& settings,
                       const FitOptions& options) {
  const Columns columns(comm, examples, less_offsets(examples.label(), examples.design),
                        settings.fit_intercept);
  switch (settings.loss) {
    case GaussianSettings::Loss::squared:
      return fit_least_squares(columns, settings, options);
    case GaussianSettings::Loss::huber:
      return fit_huber(columns, settings, options);
  }
  throw std::logic_error("unknown loss");
}

}  // namespace wearcast::linear
