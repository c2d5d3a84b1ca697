#pragma once

#include "linear/linear_fit.hpp"
#include "linear/solver/whitening.hpp"

namespace wearcast::linear {

/// A minimum of a weighted sum of row losses, with no penalty.
struct Estimate {
  const RowLoss& loss;
  std::span<const double> coefficients;
  /// Its triangle is the Cholesky factor of the sum's Hessian.
  const Whitening& curvature;
  /// The variance of a row's slope over its curvature.
  double dispersion = 1;
  /// Turns a small change of the coefficients into that of the predictor's, as `predictor_of` takes them. In
  /// the label's place it puts the change of the log scale. By default they are the same.
  std::function<void(std::span<double>)> to_predictor = [](std::span<double> /*change*/) {};
  /// A row's derivative by the label's coefficient, beside what passes through its combination.
  std::function<double(std::size_t row)> scale_slope;
  /// The variances over G clusters are multiplied by this, and by G / (G - 1).
  double adjustment = 1;
  /// If set, they replace the unit steps of `curvature`, which is then only roughly the Hessian.
  std::optional<Square> steps;
};

/// Collective. The inverse of the Hessian and, if groups name the tools, Liang and Zeger's sandwich around
/// it.
Inference infer(const Columns& columns, const Estimate& estimate);

/// The number of coefficients that were estimated, with the intercept.
double rank_of(const Columns& columns, const Whitening& whitening);

/// Skips values that are not finite.
void add_statistics(LinearFit& fit, std::initializer_list<std::pair<const char*, double>> statistics);

/// Collective. Minus twice the log likelihood of normal errors, plus 2 for their variance.
double gaussian_aic(const Columns& columns, double deviance);

}  // namespace wearcast::linear
