// A fused multiply-add for CPUs without the instruction, with the bits of `std::fma`. glibc's own takes some
// twenty times as long. The method is that of Boldo and Melquiond (2008).
#pragma once

#include <bit>
#include <cmath>
#include <cstdint>

#include "wearcast/numeric/rounding_errors.hpp"

namespace wearcast::numeric::fused {

/// Of the two neighbours of an inexact sum, the one whose last bit is 1. A second, coarser rounding of that
/// is the same as a single one.
inline double sum_rounded_to_odd(double a, double b) {
  const auto [sum, error] = exact_sum_of(a, b);
  const auto bits = std::bit_cast<std::uint64_t>(sum);
  const std::uint64_t is_inexact = error != 0 ? 1 : 0;
  const std::uint64_t is_too_large = (bits ^ std::bit_cast<std::uint64_t>(error)) >> 63;
  return std::bit_cast<double>((bits - (is_inexact & is_too_large)) | is_inexact);
}

/// Not inlined, since GCC takes the call for cheap and would then make it for every element.
[[gnu::noinline, gnu::cold]] inline double rare_fma(double a, double b, double c) {
  return std::fma(a, b, c);
}

inline double software_fma(double a, double b, double c) {
  const Rounded product = exact_product_of(a, b);
  const Rounded sum = exact_sum_of(c, product.value);
  const double rest = sum_rounded_to_odd(sum.error, product.error);
  // Adding 0 would turn -0 into 0.
  const double result = rest == 0 ? sum.value : sum.value + rest;
  const bool may_underflow = std::abs(product.value) < 0x1p-900 && a != 0 && b != 0;
  return may_underflow || !std::isfinite(sum.error + product.error) ? rare_fma(a, b, c) : result;
}

inline float software_fma(float a, float b, float c) {
  // The product of two floats is exact as a double.
  const double product = double{a} * b;
  return static_cast<float>(std::isfinite(product + c) ? sum_rounded_to_odd(product, c) : product + c);
}

}  // namespace wearcast::numeric::fused
