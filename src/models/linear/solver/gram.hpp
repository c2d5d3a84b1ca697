#pragma once

#include "linear/solver/columns.hpp"

namespace wearcast::linear {

/// The R of the columns' QR decomposition on some weighted rows. It is the Cholesky factor of their Gram
/// matrix, which holds their mean products.
struct GramRoot {
  Square upper;
  /// Each column's population standard deviation.
  std::vector<double> spreads;
  /// Each column's standard deviation or, without an intercept, its root mean square.
  std::vector<double> sizes;
  std::int64_t rows = 0;
  double total_weight = 0;
};

/// A Gram matrix squares the condition number, and a second pass over the data recovers the digits that this
/// loses. It is made above these condition numbers, which leave the weakest direction 6 and 11 digits.
inline constexpr double kConditionForSteps = 1e3;
inline constexpr double kConditionForErrors = 10;

/// Collective. The factor for some of the columns' rows, with their own weights.
GramRoot gram_root(const Columns& columns, const RowMask& rows, double most_condition = kConditionForSteps);

/// Collective. A factor for each linear predictor, with the loss's curvatures as the weights.
std::vector<GramRoot> curvature_roots(const Columns& columns, const RowLoss& loss,
                                      std::span<const double> coefficients,
                                      double most_condition = kConditionForSteps);

}  // namespace wearcast::linear
