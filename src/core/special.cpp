#include "wearcast/core/special.hpp"

#include <cmath>
#include <limits>
#include <utility>

namespace wearcast {
namespace {

constexpr double kLeastForStirling = 15;

/// log gamma minus Stirling's approximation.
double stirling_error(double x) {
  const double s = 1 / (x * x);
  return (1.0 / 12 - s * (1.0 / 360 - s * (1.0 / 1260 - s * (1.0 / 1680 - s * (1.0 / 1188))))) / x;
}

double log_beta(double a, double b) {
  if (a < b) return log_beta(b, a);
  if (a < kLeastForStirling) return log_gamma(a) + log_gamma(b) - log_gamma(a + b);
  // With millions of degrees of freedom, the two large log gammas would cancel.
  return log_gamma(b) - (a - 0.5) * portable_log1p(b / a) - b * portable_log(a + b) + b + stirling_error(a) -
         stirling_error(a + b);
}

/// The regularised incomplete beta function at odds / (1 + odds), by its continued fraction (Lentz's method).
double incomplete_beta(double a, double b, double odds) {
  if (std::isnan(odds)) return odds;
  if (odds == 0) return 0;
  if (odds > (a + 1) / (b + 1)) return 1 - incomplete_beta(b, a, 1 / odds);
  const double x = odds / (1 + odds);
  double upper = 1;
  double lower = 1 / (1 - (a + b) * x / (a + 1));
  double fraction = lower;
  const auto take = [&](double numerator) {
    lower = 1 / (1 + numerator * lower);
    upper = 1 + numerator / upper;
    fraction *= lower * upper;
  };
  constexpr int kMostTerms = 1000000;
  for (int term = 1; term < kMostTerms; ++term) {
    const double m = term;
    take(m * (b - m) * x / ((a + 2 * m - 1) * (a + 2 * m)));
    take(-(a + m) * (a + b + m) * x / ((a + 2 * m) * (a + 2 * m + 1)));
    if (std::abs(lower * upper - 1) < 1e-15) break;
  }
  return portable_exp(-a * portable_log1p(1 / odds) - b * portable_log1p(odds) - log_beta(a, b)) * fraction /
         a;
}

}  // namespace

double portable_pow(double base, double exponent) {
  const bool whole = exponent == std::floor(exponent);
  if (whole && std::abs(exponent) <= 64) {
    double power = 1;
    for (auto rest = static_cast<unsigned>(std::abs(exponent)); rest != 0; rest /= 2, base *= base) {
      if (rest % 2 != 0) power *= base;
    }
    return exponent < 0 ? 1 / power : power;
  }
  if (exponent == 0.5) return std::sqrt(base);
  if (base < 0 && whole) return (std::fmod(exponent, 2) == 0 ? 1 : -1) * portable_pow(-base, exponent);
  return portable_exp(exponent * portable_log(base));
}

double log_gamma(double x) {
  double product = 1;
  while (x < kLeastForStirling) product *= x++;
  return (x - 0.5) * portable_log(x) - x + kHalfLogTwoPi + stirling_error(x) - portable_log(product);
}

double normal_p_value(double z) {
  if (std::isinf(z)) return 0;
  return 2 * portable_exp(-z * z / 2 - kHalfLogTwoPi) * mills_ratio(std::abs(z));
}

double student_p_value(double t, double degrees) { return fisher_p_value(t * t, 1, degrees); }

double student_critical_value(double p, double degrees) {
  double low = 0;
  double high = 1;
  while (student_p_value(high, degrees) > p) low = std::exchange(high, 2 * high);
  for (int halving = 0; halving < 45; ++halving) {
    const double middle = (low + high) / 2;
    (student_p_value(middle, degrees) > p ? low : high) = middle;
  }
  return high;
}

double fisher_p_value(double f, double numerator_degrees, double denominator_degrees) {
  return incomplete_beta(denominator_degrees / 2, numerator_degrees / 2,
                         denominator_degrees / (numerator_degrees * f));
}

}  // namespace wearcast
