#pragma once

#include <cstdint>
#include <span>

#include "linear/columns.hpp"
#include "linear/objective.hpp"
#include "linear/whitening.hpp"
#include "wearcast/core/buffer.hpp"

namespace wearcast::linear {

/// Each row's log life lies between two bounds. They are equal for a failure that was seen, and infinite
/// where nothing is known, as on both sides of a row that is masked out.
struct LifeBounds {
  Buffer<double> lower;
  Buffer<double> upper;
  /// The rows of all ranks whose bounds are equal. At least 1.
  std::int64_t failures = 0;

  /// The label for `Columns`: the lower bound if it is finite, else the upper. It refers to this object.
  BlockReader label() const;
};

/// The negative log-likelihood per failure, plus ridge / 2 * sum((standardised coefficient)^2).
///
/// Its argument combines the columns into z = (log time - linear predictor) / scale, the log of the
/// cumulative hazard. So the label's coefficient is the Weibull shape, and the likelihood is convex, which it
/// is not in the coefficients that users see. It refers to its arguments.
Objective weibull_objective(const Columns& columns, const LifeBounds& bounds, std::span<const double> spreads,
                            double ridge);

/// About the square root of that objective's Hessian, without the penalty. Collective.
GramRoot weibull_curvature(const Columns& columns, const LifeBounds& bounds,
                           std::span<const double> coefficients);

}  // namespace wearcast::linear
