#pragma once

#include "trees/squared_error.hpp"

namespace wearcast {

/// The unit in which weights of up to `largest` fit a channel.
double weight_unit(double largest);

/// Weighted least squares, which with gradients as the sums and Hessians as the weights is Newton's step.
/// The sums' channels come first, and the weights' last.
class WeightedError final : public Criterion {
 public:
  /// Collective. Writes each row's weight times its value, and its weight, to `targets`. See
  /// `FixedPoint::holding` for `spread` and `bits`. No side of a split may weigh less than `least_weight`.
  WeightedError(const Communicator& comm, std::span<const double> sums, std::span<const double> weights,
                double spread, int bits, double least_weight, Targets& targets);

  void gains(const LeftSides& sides, const Cell& total, double* gains) const override;
  double gain_unit() const override;
  double weight(const Cell& cell) const override;
  double output(const Cell& cell, std::size_t index) const override;

 private:
  double sum_of(const Cell& cell) const;

  FixedPoint format_;
  double weight_unit_;
  double least_weight_;
};

}  // namespace wearcast
