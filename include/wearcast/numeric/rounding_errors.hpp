// Sums and products of two doubles, with the error of their rounding.
#pragma once

namespace wearcast::numeric {

/// A rounded result, and exactly what the rounding lost.
struct Rounded {
  double value;
  double error;
};

/// Knuth's two-sum.
inline Rounded exact_sum_of(double a, double b) {
  const double sum = a + b;
  const double b_part = sum - a;
  return {sum, (a - (sum - b_part)) + (b - b_part)};
}

/// Dekker's product, from halves of 26 bits.
inline Rounded exact_product_of(double a, double b) {
  const auto upper_half = [](double x) {
    const double scaled = x * (0x1p27 + 1);
    return scaled - (scaled - x);
  };
  const double a_high = upper_half(a);
  const double b_high = upper_half(b);
  const double a_low = a - a_high;
  const double b_low = b - b_high;
  const double product = a * b;
  return {product, ((a_high * b_high - product) + a_high * b_low + a_low * b_high) + a_low * b_low};
}

}  // namespace wearcast::numeric
