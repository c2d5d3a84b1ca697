#pragma once

#include <span>
#include <vector>

#include "linear/columns.hpp"
#include "linear/dense.hpp"

namespace wearcast::linear {

/// The triangle of the columns' QR decomposition on some weighted rows: the square root of the matrix of
/// their mean products.
struct GramRoot {
  Square upper;
  /// Each column's population standard deviation.
  std::vector<double> spreads;
  /// The same or, in a model without an intercept, the root mean square.
  std::vector<double> sizes;
  std::int64_t rows = 0;
  double total_weight = 0;
};

/// A Gram matrix squares the condition number, and a second pass over the data recovers the digits that this
/// loses. It is made above these condition numbers, which leave the weakest direction 6 and 11 digits.
inline constexpr double kGoodForSteps = 1e3;
inline constexpr double kGoodForErrors = 10;

/// Collective. Of some of the columns' rows, with their own weights.
GramRoot gram_root(const Columns& columns, const RowMask& rows, double good_condition = kGoodForSteps);

/// Collective. For each linear predictor, with the loss's curvatures as the weights.
std::vector<GramRoot> curvature_roots(const Columns& columns, const RowLoss& loss,
                                      std::span<const double> coefficients,
                                      double good_condition = kGoodForSteps);

}  // namespace wearcast::linear
