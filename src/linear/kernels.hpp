#pragma once

// The loops over a block of rows, compiled for each SIMD target. All targets give the same bits.
// A "block" holds its columns one after another, each of `kBlockRows` values.

#include <cstdint>
#include <span>

namespace wearcast::linear {

/// A column of a block: (value - centre) * factor on the masked rows, else 0, whatever a row holds.
void standardize(std::span<const double> values, const std::uint8_t* mask, double centre, double factor,
                 double* column);

/// Each row's sum of coefficient times column. `out` may be one of the columns.
void combine_columns(const double* block, std::span<const double> coefficients, double* out);

/// The product of each of the first columns with `other`, summed in `lane_sum`'s order.
void dot_columns(const double* block, const double* other, std::span<double> products);

void exp_in_place(std::span<double> values);
void log_in_place(std::span<double> values);

struct WeibullTerms {
  double loss;
  /// Whether a row has an upper bound above its lower one, and so needs a further term.
  bool has_intervals;
};

/// The loss of surviving to `lower`, and of failing there if `upper` is the same. `z` is the log of the
/// cumulative hazard at `lower`, and `slopes` gets the derivatives by it.
WeibullTerms weibull_terms(std::span<const double> z, const double* lower, const double* upper,
                           double* slopes);

}  // namespace wearcast::linear
