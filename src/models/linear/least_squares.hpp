#pragma once

#include "linear/solver/solver.hpp"

namespace wearcast::linear {

/// The squared loss, whose combination is the residual.
void squared_loss(RowRange rows, std::span<RowTerms> predictors);

/// Least squares with glmnet's elastic net. It refers to its arguments, and all its functions are collective.
class LeastSquares {
 public:
  LeastSquares(const Columns& columns, const LinearSettings& settings);

  const Gram& gram() const { return gram_; }
  /// The label is left out of it.
  const Whitening& whitening() const { return whitening_; }
  /// Set against half the mean squared residual.
  const Penalty& penalty() const { return penalty_; }
  /// The Gram matrix's solution without the lasso. Like all coefficients here, they give the residual.
  const std::vector<double>& first_guess() const { return first_guess_; }

  /// Gives up once `done` and its own iterations reach the limit, and counts both. The solution's value is
  /// the sum of the squared residuals, in the label's units.
  Solution minimize(std::vector<double> start, const Observer& observer, std::int64_t done = 0) const;

 private:
  const Columns& columns_;
  const LinearSettings& settings_;
  Gram gram_;
  Penalty penalty_;
  Whitening whitening_;
  std::vector<double> first_guess_;
};

}  // namespace wearcast::linear
