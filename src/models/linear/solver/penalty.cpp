#include "linear/solver/penalty.hpp"

#include <algorithm>

namespace wearcast::linear {

Penalty Penalty::of(const LinearSettings& settings, const Columns& columns, std::span<const double> spreads) {
  const double strength = settings.reg_param;
  const double share = settings.elastic_net_param;
  Penalty penalty{strength * (1 - share), strength * share, std::vector<double>(columns.size())};
  for (std::size_t j = 1; j < columns.label(); ++j)
    penalty.units[j] = settings.standardization ? spreads[j] : columns[j].factor;
  if (!settings.signs.empty()) penalty.signs.resize(columns.size());
  for (std::size_t j = 1; j + 1 < penalty.signs.size(); ++j)
    penalty.signs[j] = settings.signs[columns.feature(j)];
  return penalty;
}

Penalty Penalty::scaled(double ridge_factor, double lasso_factor) const {
  // A stronger penalty changes no prediction, and could overflow.
  constexpr double kStrongest = 1e200;
  const auto times = [=](double strength, double factor) {
    return strength == 0 ? 0 : std::min(strength * factor, kStrongest);
  };
  return {times(ridge, ridge_factor), times(lasso, lasso_factor), units, signs};
}

double Penalty::add_ridge(std::span<const double> coefficients, std::span<double> gradient) const {
  double total = 0;
  for (std::size_t j = 0; ridge > 0 && j < coefficients.size(); ++j) {
    const double unit = units[j % units.size()];
    const double slope = ridge * unit * unit * coefficients[j];
    gradient[j] += slope;
    total += slope * coefficients[j] / 2;
  }
  return total;
}

Objective Penalty::with_ridge(Objective loss) const {
  return [*this, loss = std::move(loss)](std::span<const double> coefficients, std::span<double> gradient) {
    const double value = loss(coefficients, gradient);
    return value + add_ridge(coefficients, gradient);
  };
}

}  // namespace wearcast::linear
