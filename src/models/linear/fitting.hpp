#pragma once

// What the linear learners share around the optimiser: the labels before it, and the result and warnings
// after it.

#include <span>
#include <string>
#include <vector>

#include "linear/linear_fit.hpp"
#include "linear/rounds.hpp"

namespace wearcast::linear {

/// `"a", "b"`, for positions in the design.
std::string quoted_names(const Design& design, std::span<const std::size_t> features);

/// The labels less any offsets. It refers to what its arguments do.
BlockReader less_offsets(std::span<const double> labels, const Design& design);

/// `base` plus a combination of the columns before the label, as a predictor over the design's features.
LinearPredictor predictor_of(const Columns& columns, std::span<const double> coefficients, double base = 0);
/// Solves "this combination of the columns is 0" for the label.
LinearPredictor solve_for_label(const Columns& columns, std::span<const double> coefficients);

void note_left_out(const Columns& columns, std::span<const std::size_t> dependent_columns, LinearFit& fit,
                   const WarningHandler& warn);
void note_status(const Solution& solution, LinearFit& fit, const WarningHandler& warn);
/// In place of the status. `cause` says how the features let the likelihood rise without end.
void note_runaway(const Solution& solution, const std::string& features, std::string_view cause,
                  LinearFit& fit, const WarningHandler& warn);

}  // namespace wearcast::linear
