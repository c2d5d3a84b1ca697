#pragma once

// The loops over a block of rows, compiled for each SIMD target. All targets give the same bits.
// A "block" holds its columns one after another, each of `kBlockRows` values.

#include <array>
#include <cstdint>
#include <span>

#include "wearcast/table/share.hpp"

namespace wearcast::linear {

/// The loss of a block of rows under one linear predictor.
struct alignas(64) RowTerms {
  /// Each row's combination of the columns. A loss may change it.
  std::array<double, kBlockRows> combination;
  /// The loss, and its derivatives by the combination. The second is never negative, and may be the expected
  /// one.
  std::array<double, kBlockRows> values;
  std::array<double, kBlockRows> slopes;
  std::array<double, kBlockRows> curvatures;
};

/// Turns a raw value into a standard one. `fill`, `offset` and `scale` are a `Feature`'s, and `centre` and
/// `factor` a `StandardColumn`'s.
struct Steps {
  double fill = 0;
  double offset = 0;
  double scale = 1;
  double centre = 0;
  double factor = 1;
};

/// Fills a column of a block: the values after `steps` on the masked rows, and 0 on all others. A null mask
/// holds all rows. `ahead` is memory to prefetch meanwhile, or null.
void standardize(std::span<const double> values, const std::uint8_t* mask, const Steps& steps,
                 const double* ahead, double* column);

/// Each row's sum of coefficient times column.
void combine_columns(const double* block, std::span<const double> coefficients, double* out);

void multiply_column(const double* factors, double* column);

/// Adds `coefficient * values[i]` to `sums[i]`, and what rounding takes from that to `errors[i]`.
void add_products_precisely(std::span<const double> values, double coefficient, double* sums, double* errors);

void exp_in_place(std::span<double> values);
void log_in_place(std::span<double> values);
/// A value that rounding has left below 0 counts as 0.
void sqrt_in_place(std::span<double> values);

/// Multiplies the masked rows' terms by their weights, if there are any, and makes all others 0.
void weigh_terms(std::span<const std::uint8_t> mask, const double* weights, RowTerms& terms);

}  // namespace wearcast::linear
