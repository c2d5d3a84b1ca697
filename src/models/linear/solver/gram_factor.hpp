#pragma once

// The Cholesky factor of a Gram matrix, which is the R of the columns' QR decomposition.

#include "linear/solver/gram.hpp"

namespace wearcast::linear {

/// A Gram matrix squares the condition number, and a second pass over the data recovers the digits that this
/// loses. It is made above these condition numbers, which leave the weakest direction 6 and 11 digits.
inline constexpr double kConditionForSteps = 1e3;
inline constexpr double kConditionForErrors = 10;

/// What is done to a Gram matrix before it is factorised, by column.
struct GramChanges {
  /// The root of what is added to the diagonal.
  std::vector<double> ridge;
  /// Whether the column becomes one of the identity matrix.
  std::vector<bool> is_left_out;
};

Square factor_of(const Gram& gram, const GramChanges& changes);
/// The condition number of that factor, with all columns scaled to the same length.
double condition_of(const Square& upper, const Gram& gram, const GramChanges& changes);
/// Collective. The second pass, which gives that factor with nearly all its digits.
Square refined_factor(const Square& upper, const Gram& gram, const GramChanges& changes);

}  // namespace wearcast::linear
