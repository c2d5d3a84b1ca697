#pragma once

// A likelihood has no maximum if the coefficients can move for ever without making any row less likely, as
// when a feature separates two classes. An optimiser's gradient fades along such a direction, so it would
// claim to have converged. These functions look for the direction itself. They are collective, and take many
// passes.

#include <cstddef>
#include <functional>
#include <vector>

#include "linear/whitening.hpp"

namespace wearcast::linear {

/// Of a change to the rows' combinations. Both refer to what they were made from.
struct Resistance {
  /// Half the square of any part that makes a row less likely.
  RowLoss violation;
  /// The part that makes it more likely, which is linear.
  RowLoss gain;

  /// For one linear predictor. `free_way(row)` is 1 if the row only gains as its combination rises, -1 if it
  /// only gains as that falls, and else 0.
  static Resistance of_rows(const std::function<double(std::size_t)>& free_way);
  /// For a linear predictor per class.
  static Resistance of_classes(std::span<const double> classes);
};

/// Whether some linear predictor meets every failure exactly and contradicts no censored row.
bool scale_runs_to_zero(const Columns& columns, const Resistance& resistance, const Whitening& whitening);

/// The positions in the design of features whose coefficients can grow without bound, while the label's
/// stays as it is.
std::vector<std::size_t> runaway_features(const Columns& columns, const Resistance& resistance,
                                          const Coordinates& coordinates, std::span<const double> sizes);

}  // namespace wearcast::linear
