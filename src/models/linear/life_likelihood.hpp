#pragma once

#include <span>

#include "linear/linear_fit.hpp"
#include "linear/observed_lives.hpp"
#include "linear/whitening.hpp"

namespace wearcast::linear {

/// AFT's likelihood. Its coefficients combine the columns into z = (log time - linear predictor) / scale. So
/// the label's is 1 / the scale, and the likelihood is convex, which it is not in those that users see.
class LifeLikelihood {
 public:
  /// Collective. It refers to its arguments.
  LifeLikelihood(const Columns& columns, const ObservedLives& lives, Distribution distribution);

  Distribution distribution() const { return distribution_; }
  double failed_weight() const { return failed_weight_; }
  double scale(std::span<const double> coefficients) const;

  /// Minus the log likelihood per failure, with the penalty on the coefficients that users see.
  Objective objective(const Penalty& penalty) const;
  /// Collective. For that objective, with the columns that `earlier` keeps.
  Coordinates coordinates_at(std::span<const double> coefficients, const Whitening& earlier,
                             const Penalty& penalty) const;
  /// Collective. `kept` says which columns were estimated.
  void summarize(std::span<const double> coefficients, const Whitening& kept, bool penalised,
                 LinearFit& fit) const;

 private:
  RowLoss loss() const;
  /// The root of the Hessian of minus the log likelihood, but for a factor of its total weight.
  GramRoot curvature(const RowLoss& row_loss, std::span<const double> coefficients,
                     double good_condition) const;

  const Columns& columns_;
  const ObservedLives& lives_;
  Distribution distribution_;
  double failed_weight_;
};

}  // namespace wearcast::linear
