#pragma once

// A likelihood has no maximum if the coefficients can move for ever without making any row less likely, as
// when a feature separates two classes. An optimiser's gradient fades along such a direction, so it would
// claim to have converged. These functions look for the direction itself. They are collective, and take many
// passes.

#include "linear/solver/whitening.hpp"

namespace wearcast::linear {

/// How a change of the rows' combinations bears on the likelihood. It refers to what it was made from.
struct DirectionEffect {
  /// Half the square of any part that makes a row less likely.
  RowLoss violation;
  /// The part that makes a row more likely, which is linear.
  RowLoss gain;

  /// For one linear predictor. `likelier_sign(row)` is 1 if a higher combination always makes the row more
  /// likely, -1 if a lower one does, and else 0.
  static DirectionEffect of_rows(const std::function<double(std::size_t)>& likelier_sign);
  /// For a linear predictor per class.
  static DirectionEffect of_classes(std::span<const double> classes);
};

/// Whether some linear predictor meets every failure exactly and contradicts no censored row.
bool scale_runs_to_zero(const Columns& columns, const DirectionEffect& effect, const Whitening& whitening);

/// The positions in the design of features whose coefficients can grow without bound, while the label's
/// stays as it is.
std::vector<std::size_t> unbounded_features(const Columns& columns, const DirectionEffect& effect,
                                            const Coordinates& coordinates, std::span<const double> sizes);

}  // namespace wearcast::linear
