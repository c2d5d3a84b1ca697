#include <algorithm>
#include <array>
#include <cmath>
#include <stdexcept>

#include "linear/inference.hpp"
#include "linear/least_squares.hpp"
#include "linear/results.hpp"
#include "linear/working_set.hpp"

namespace wearcast::linear {
namespace {

/// The squared loss at residuals that were worked out beforehand. It refers to them.
RowLoss known_loss(std::span<const double> residuals) {
  return [=](RowRange rows, std::span<RowTerms> predictors) {
    std::copy_n(&residuals[rows.first], rows.count, predictors[0].combination.begin());
    squared_loss(rows, predictors);
  };
}

/// Each row's label less the predictor, as if summed with twice a double's digits and rounded once (Ogita,
/// Rump and Oishi's Dot2).
void find_precise_residuals(const Columns& columns, const LinearPredictor& predictor, RowRange block,
                            double* sums) {
  std::array<double, kBlockRows> scratch{};
  std::array<double, kBlockRows> errors{};
  std::fill_n(sums, block.count, -predictor.intercept);
  for (const FeatureRun& run : columns.runs()) {
    if (run.size() > 1) {
      scratch.fill(0);
      run.add_products(predictor.coefficients, block, scratch.data());
      add_products_precisely({scratch.data(), block.count}, -1, sums, errors.data());
    } else if (const double coefficient = predictor.coefficients[run.first()]; coefficient != 0) {
      read_feature(columns.design().features[run.first()], block, scratch.data());
      add_products_precisely({scratch.data(), block.count}, -coefficient, sums, errors.data());
    }
  }
  add_products_precisely(columns[columns.label()].read(block, scratch.data()), 1, sums, errors.data());
  add_scaled({sums, block.count}, 1, errors);
}

Buffer<double> precise_residuals(const Columns& columns, const LinearPredictor& predictor) {
  Buffer<double> residuals(columns.rows().size());
  for_each_block(residuals.size(), [&](RowRange block) {
    find_precise_residuals(columns, predictor, block, &residuals[block.first]);
  });
  return residuals;
}

/// Iterative refinement, with residuals of twice the precision. Rounded ones would cost as many digits as
/// the terms of the linear predictor cancel. A step leaves an error of about its own size squared. If that is
/// far below a double's digits, it returns the masked rows' residuals, which the step has all but left as
/// they were.
std::optional<Buffer<double>> refine(const Columns& columns, const Whitening& whitening,
                                     LinearPredictor& predictor) {
  constexpr double kNegligibleStep = 1e-10;
  Buffer<double> residuals(columns.rows().size());
  const RowLoss loss = [&, known = known_loss(residuals)](RowRange rows, std::span<RowTerms> predictors) {
    find_precise_residuals(columns, predictor, rows, &residuals[rows.first]);
    known(rows, predictors);
  };
  const Evaluation found =
      evaluate(columns.mean_loss(loss, columns.total_weight()), std::vector<double>(columns.size()));
  if (!found.is_finite()) return std::nullopt;
  const std::vector<double> step = whitening.whiten(found.gradient);
  const LinearPredictor change = predictor_of(columns, whitening.coefficients(step));
  predictor.intercept += change.intercept;
  add_scaled(predictor.coefficients, 1, change.coefficients);
  if (std::sqrt(dot(step, step)) < kNegligibleStep * std::sqrt(2 * found.value)) return residuals;
  return std::nullopt;
}

/// `known` may hold the fit's precise residuals.
void summarize(const Columns& columns, const LeastSquares& problem, const Solution& solution,
               std::optional<Buffer<double>> known, LinearFit& fit) {
  const Whitening& whitening = problem.whitening();
  const bool penalised = problem.penalty().any();
  const Buffer<double> residuals = known       ? std::move(*known)
                                   : penalised ? Buffer<double>()
                                               : precise_residuals(columns, fit.predictors[0]);
  const double deviance = penalised
                              ? solution.value
                              : columns.sum([&](std::size_t row) { return residuals[row] * residuals[row]; });
  const double size = problem.gram().sizes.back() / columns[columns.label()].factor;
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
  Whitening curvature = whitening.scaled(columns.total_weight());
  curvature.sharpen(problem.gram());
  const std::vector<double> origin(columns.size());
  fit.inference = infer(columns, {.loss = known_loss(residuals),
                                  .coefficients = origin,
                                  .curvature = curvature,
                                  .dispersion = dispersion,
                                  .adjustment = (rows - 1) / degrees});
  fit.inference->degrees = degrees;
}

/// `residuals` are the fit's, if they are known.
LinearFit finished(const Columns& columns, const LeastSquares& problem, const Solution& solution,
                   LinearPredictor predictor, std::optional<Buffer<double>> residuals,
                   const FitOptions& options) {
  LinearFit fit{.predictors = {std::move(predictor)}};
  record_left_out(columns, problem.whitening(), fit, options.warn);
  record_status(solution, fit, options.warn);
  if (options.summarize) summarize(columns, problem, solution, std::move(residuals), fit);
  return fit;
}

LinearFit fit_lasso(const Columns& all, const LinearSettings& settings, const FitOptions& options) {
  WorkingSet working(all, settings);
  Solution solution{std::vector<double>(working.columns().size())};
  while (true) {
    const LeastSquares problem(working.columns(), settings);
    solution = problem.minimize(std::move(solution.coefficients), options.observer, solution.iterations);
    if (solution.status == Status::converged && working.grow(solution.coefficients)) continue;
    return finished(working.columns(), problem, solution,
                    solve_for_label(working.columns(), solution.coefficients), {}, options);
  }
}

LinearFit fit_least_squares(const Columns& columns, const LinearSettings& settings,
                            const FitOptions& options) {
  if (settings.reg_param * settings.elastic_net_param > 0) return fit_lasso(columns, settings, options);
  const LeastSquares problem(columns, settings);
  const bool refines = !problem.penalty().any();
  Solution solution;
  LinearPredictor predictor = solve_for_label(columns, problem.first_guess());
  std::optional<Buffer<double>> residuals;
  if (refines) residuals = refine(columns, problem.whitening(), predictor);
  if (!residuals) {
    solution = problem.minimize(problem.first_guess(), options.observer);
    predictor = solve_for_label(columns, solution.coefficients);
    if (refines) residuals = refine(columns, problem.whitening(), predictor);
  }
  return finished(columns, problem, solution, std::move(predictor), std::move(residuals), options);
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
