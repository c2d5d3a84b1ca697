#pragma once

#include "linear/settings.hpp"
#include "linear/solver/columns.hpp"

namespace wearcast::linear {

/// ridge / 2 * sum((unit * coefficient)^2) + lasso * sum(|unit * coefficient|).
struct Penalty {
  double ridge = 0;
  double lasso = 0;
  /// By column; 0 for the ones and the label.
  std::vector<double> units;
  /// By column, the sign that its coefficient must have, or 0. Empty without such constraints.
  std::vector<int> signs;

  /// What the settings ask for, on coefficients in the units of the linear predictor.
  static Penalty of(const LinearSettings& settings, const Columns& columns, std::span<const double> spreads);

  bool any() const { return ridge > 0 || has_kinks(); }
  /// Whether coefficients can be exactly 0 at the minimum.
  bool has_kinks() const { return lasso > 0 || !signs.empty(); }
  Penalty scaled(double ridge_factor, double lasso_factor) const;
  /// Returns the ridge part, and adds its gradient.
  double add_ridge(std::span<const double> coefficients, std::span<double> gradient) const;
  Objective with_ridge(Objective loss) const;
};

}  // namespace wearcast::linear
