#pragma once

// The likelihood has no maximum if the coefficients can move for ever without making any row less likely: in
// a direction that leaves z alone on each failure, does not raise it on a right-censored row, and does not
// lower it on a left-censored one. An optimiser's gradient fades along such a direction, so it would claim to
// have converged. These functions look for the direction itself. They are collective, and take many passes.

#include <cstddef>
#include <vector>

#include "linear/weibull.hpp"
#include "linear/whitening.hpp"

namespace wearcast::linear {

/// Whether some linear predictor meets every failure exactly and contradicts no censored row.
bool scale_runs_to_zero(const Columns& columns, const LifeBounds& bounds, const Whitening& whitening);

/// The positions in the design of features whose coefficients can grow without bound at a fixed scale.
std::vector<std::size_t> runaway_features(const Columns& columns, const LifeBounds& bounds,
                                          const Whitening& whitening, std::span<const double> spreads);

}  // namespace wearcast::linear
