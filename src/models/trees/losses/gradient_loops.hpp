#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "wearcast/core/distributions.hpp"

namespace wearcast::trees {

/// A block of at most `kBlockRows` rows of a loss that takes Newton's steps.
struct NewtonRows {
  std::size_t count;
  const double* labels;
  const double* weights;
  double* negative_gradients;
  double* hessians;
};

/// Keeps log losses finite, and Hessians positive.
inline constexpr double kLeastProbability = 1e-15;
/// Without this limit, one far-off life would decide a leaf.
inline constexpr double kLargestSlope = 100;

struct LifeRows {
  Distribution distribution;
  const Censoring* censoring;
  const double* locations;
  double scale;
  /// Times a weight, it is at most 2^30.
  double sum_factor;
};

/// The losses' loops over rows, compiled for each instruction set. Their results are the same at any vector
/// width.
struct GradientLoops {
  /// For the class `label`, whose probabilities are given, or else its log odds. Hessians are times
  /// `damping`.
  void (*logistic)(NewtonRows rows, const double* predictions, bool are_log_odds, double label,
                   double damping);
  /// Returns the weighted sums of the slope and the curvature in the location, and of those in the log scale.
  /// Each term is times `sum_factor` and rounded, so that their order cannot matter.
  std::array<std::int64_t, 4> (*lives)(NewtonRows rows, LifeRows lives);
};

/// The loops for this CPU.
const GradientLoops& gradient_loops();

}  // namespace wearcast::trees
