#pragma once

// From the solver's coefficients to a `LinearFit` and its warnings.

#include "linear/linear_fit.hpp"
#include "linear/solver/solver.hpp"

namespace wearcast::linear {

/// `base` plus a combination of the columns before the label, as a predictor over the design's features.
LinearPredictor predictor_of(const Columns& columns, std::span<const double> coefficients, double base = 0);
/// Solves "this combination of the columns is 0" for the label.
LinearPredictor solve_for_label(const Columns& columns, std::span<const double> coefficients);

/// Records the features that are constant, or that `whitening` found dependent, and warns of them.
void record_left_out(const Columns& columns, const Whitening& whitening, LinearFit& fit,
                     const WarningHandler& warn);
/// Records how the solver ended, and warns unless it converged. A `failure` overrides the solver's status.
void record_status(const Solution& solution, LinearFit& fit, const WarningHandler& warn,
                   std::optional<Warning> failure = {});
/// Nothing if there are no such `features`. `cause` says how they let the likelihood rise without end.
std::optional<Warning> unbounded_warning(const Design& design, std::span<const std::size_t> features,
                                         std::string_view cause);

}  // namespace wearcast::linear
