#pragma once

// What the linear learners share around the optimiser: their parameters, penalty and result.

#include <span>
#include <string>
#include <vector>

#include "linear/columns.hpp"
#include "linear/lbfgs.hpp"
#include "wearcast/core/parameters.hpp"
#include "wearcast/linear/linear_fit.hpp"

namespace wearcast::linear {

/// A stronger penalty changes no prediction, and could overflow.
inline constexpr double kStrongestRidge = 1e200;

const std::vector<Parameter>& shared_parameters();

StoppingRule stopping_rule(const Parameters& parameters, double gradient_noise);

/// Returns ridge / 2 * sum((spread * coefficient)^2) over the features, and adds its gradient.
double add_ridge_penalty(double ridge, std::span<const double> spreads, std::span<const double> coefficients,
                         std::span<double> gradient);

/// `"a", "b"`, for positions in the design.
std::string quoted_names(const Design& design, std::span<const std::size_t> features);

/// Solves "this combination of the columns is 0" for the label, in the data's own units.
LinearFit fit_in_data_units(const Columns& columns, std::span<const double> coefficients);
void note_left_out(const Columns& columns, std::span<const std::size_t> dependent_columns, LinearFit& fit);
void note_status(const Minimum& minimum, LinearFit& fit);

}  // namespace wearcast::linear
