#pragma once

// Special functions built on `portable_exp` and `portable_log`. Boost's and glibc's would make models and
// p-values depend on the CPU.

#include <array>
#include <numbers>

#include "wearcast/core/portable_math.hpp"

namespace wearcast {

inline constexpr double kHalfLogTwoPi = 0.91893853320467274178;

/// log(1 + x), accurate also near 0.
[[gnu::always_inline]] inline double portable_log1p(double x) {
  const double sum = 1 + x;
  const double log = portable_log(sum);
  // The second term is what rounding the sum took away.
  return sum > 0 && sum < 2 ? log + (x - (sum - 1)) / sum : log;
}

/// (1 - exp(-x)) / x for x >= 0, without the cancellation near 0.
[[gnu::always_inline]] inline double mean_decay(double x) {
  double series = 1;
#pragma GCC unroll 16
  for (int term = 16; term > 1; --term) series = 1 - x * series * (1.0 / term);
  return x > 0.5 ? (1 - portable_exp(-x)) / x : series;
}

/// The standard normal's tail probability at z >= 0 divided by its density, good to about 1e-15. It is the
/// midpoint rule for an integral of erfc, with the term for its pole (Hunter and Regan 1972).
[[gnu::always_inline]] inline double mills_ratio(double z) {
  // exp(-t^2), for t = 1/4, 3/4, 5/4 ...
  constexpr std::array kWeights{0.9394130628134758,     0.569782824730923,      0.2096113871510978,
                                0.04677062238395898,    0.006329715427485747,   0.0005195746821548384,
                                2.586810022265412e-05,  7.811489408304491e-07,  1.4307241918567688e-08,
                                1.5893910094516368e-10, 1.0709232382508077e-12, 4.37661850287085e-15,
                                1.0848552640429378e-17};
  const double x = z * (std::numbers::sqrt2 / 2);
  double sum = 0;
#pragma GCC unroll 16
  for (std::size_t n = kWeights.size(); n-- > 0;) {
    const double t = 0.25 + 0.5 * static_cast<double>(n);
    sum += kWeights[n] / (t * t + x * x);
  }
  const double turns = 4 * std::numbers::pi * x;
  const double pole = 2 * portable_exp(x * x - turns) / (1 + portable_exp(-turns));
  return (x * sum * std::numbers::inv_pi + (x < 2 * std::numbers::pi ? pole : 0.0)) * 1.2533141373155002512;
}

/// As `std::pow`. Small whole powers are products, so that they are exact where they can be.
double portable_pow(double base, double exponent);
/// For x > 0.
double log_gamma(double x);

// The z and t tests are two-sided, and the F test takes the upper tail.
double normal_p_value(double z);
double student_p_value(double t, double degrees);
double fisher_p_value(double f, double numerator_degrees, double denominator_degrees);
/// The t whose two-sided p-value is `p`, which is between 0 and 1.
double student_critical_value(double p, double degrees);

}  // namespace wearcast
