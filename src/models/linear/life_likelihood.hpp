#pragma once

#include "linear/linear_fit.hpp"
#include "linear/solver/whitening.hpp"

namespace wearcast::linear {

/// Times and events as the likelihood takes them.
struct ObservedLives {
  Buffer<double> log_times;
  std::vector<Censoring> censoring;
  /// The masked rows that say something about a life.
  RowMask informative;
  /// The masked rows that failed at a positive time.
  RowMask failed;
  /// The number of `failed` rows on all ranks. At least 1.
  std::int64_t failures = 0;
  /// How times of 0 were treated.
  Warnings warnings;

  // The next three are empty unless some tools entered late or were only inspected, which the last tells.
  /// The logs of the entry age and of the last good inspection, less that of the time. They may be missing.
  Buffer<double> log_entry_ratios;
  Buffer<double> log_inspection_ratios;
  /// The `failed` rows whose time is known exactly.
  RowMask exact;
  bool are_partly_seen = false;
};

/// Collective. Throws an input error if no row failed at a positive time.
ObservedLives observe_lives(const Communicator& comm, const Examples& examples, const RowMask& failed);

/// AFT's likelihood. Its coefficients combine the columns into z = (log time - linear predictor) / scale. So
/// the label's is 1 / the scale, and the likelihood is convex, which it is not in the coefficients that users
/// see.
class LifeLikelihood {
 public:
  /// Collective. It refers to its arguments.
  LifeLikelihood(const Columns& columns, const ObservedLives& lives, Distribution distribution);

  double failed_weight() const { return failed_weight_; }
  double scale(std::span<const double> coefficients) const;

  /// Minus the log likelihood per failure, with the penalty on the coefficients that users see.
  Objective objective(const Penalty& penalty) const;
  /// Collective. Whitens `objective`, with the columns that `earlier` keeps.
  Coordinates coordinates_at(std::span<const double> coefficients, const Whitening& earlier,
                             const Penalty& penalty) const;
  /// Collective. `kept` says which columns were estimated.
  void summarize(std::span<const double> coefficients, const Whitening& kept, bool penalised,
                 LinearFit& fit) const;

 private:
  /// As if all lives were seen from their start, and all failures at once.
  RowLoss loss() const;
  /// The true loss. `scale_slopes` gets each row's derivative by the label's coefficient, beside what passes
  /// through its combination.
  RowLoss loss_at(std::span<const double> coefficients, std::span<double> scale_slopes) const;
  /// Steps of one standard error, from differences of the gradient along the `rough` ones.
  Square exact_steps(std::span<const double> coefficients, const Square& rough) const;
  const RowMask& exact_rows() const { return lives_.are_partly_seen ? lives_.exact : lives_.failed; }
  /// The Cholesky factor of the Hessian of minus the log likelihood, but for a factor of its total weight.
  Gram curvature(const RowLoss& row_loss, std::span<const double> coefficients) const;

  const Columns& columns_;
  const ObservedLives& lives_;
  Distribution distribution_;
  double failed_weight_;
  double exact_weight_;
};

}  // namespace wearcast::linear
