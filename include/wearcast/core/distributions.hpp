#pragma once

// The standard distributions behind both AFT's errors and the links of binomial models. Each density is
// log-concave, so all losses built from them are convex. The functions have no branches, so loops vectorise.

#include <cmath>
#include <cstdint>

#include "wearcast/core/parameters.hpp"
#include "wearcast/core/special.hpp"

namespace wearcast {

enum class Distribution {
  /// Smallest extreme value: Weibull lives, and the complementary log-log link.
  extreme,
  /// Log-normal lives, and the probit link.
  normal,
  /// Log-logistic lives, and the logit link.
  logistic,
};

/// A negative log-likelihood and its first two derivatives. Each distribution below gives it for a value `at`
/// z (the density), `above` z (right-censored) and `below` z (left-censored).
struct LossTerms {
  double value;
  double slope;
  double curvature;
};

struct ExtremeValue {
  static constexpr double kMean = -std::numbers::egamma;
  static constexpr double kSpread = 1.2825;

  [[gnu::always_inline]] static LossTerms at(double z) {
    const double hazard = portable_exp(z);
    return {hazard - z, hazard - 1, hazard};
  }
  [[gnu::always_inline]] static LossTerms above(double z) {
    const double hazard = portable_exp(z);
    return {hazard, hazard, hazard};
  }
  [[gnu::always_inline]] static LossTerms below(double z) {
    const double hazard = portable_exp(z < 700 ? z : 700);
    const double decay = mean_decay(hazard);
    const double survival = portable_exp(-hazard);
    const double rate = survival / decay;
    return {z < 0 ? -z - portable_log(decay) : -portable_log1p(-survival), -rate, rate * (rate + hazard - 1)};
  }
};

struct Normal {
  static constexpr double kMean = 0;
  static constexpr double kSpread = 1;

  [[gnu::always_inline]] static LossTerms at(double z) { return {z * z / 2 + kHalfLogTwoPi, z, 1}; }
  [[gnu::always_inline]] static LossTerms above(double z) {
    const double ratio = mills_ratio(std::abs(z));
    const double density = portable_exp(-at(z).value);
    const double hazard = z > 0 ? 1 / ratio : density / (1 - density * ratio);
    return {z > 0 ? at(z).value - portable_log(ratio) : -portable_log1p(-density * ratio), hazard,
            z < 1e4 ? hazard * (hazard - z) : 1};
  }
  [[gnu::always_inline]] static LossTerms below(double z) {
    const LossTerms mirrored = above(-z);
    return {mirrored.value, -mirrored.slope, mirrored.curvature};
  }
};

struct Logistic {
  static constexpr double kMean = 0;
  static constexpr double kSpread = 1.8138;

  [[gnu::always_inline]] static LossTerms at(double z) {
    const LossTerms tail = above(z);
    return {2 * tail.value - z, 2 * tail.slope - 1, 2 * tail.curvature};
  }
  [[gnu::always_inline]] static LossTerms above(double z) {
    const double odds = portable_exp(-std::abs(z));
    const double larger = 1 / (1 + odds);
    return {(z > 0 ? z : 0) + portable_log1p(odds), z > 0 ? larger : odds * larger, odds * larger * larger};
  }
  [[gnu::always_inline]] static LossTerms below(double z) {
    const LossTerms mirrored = above(-z);
    return {mirrored.value, -mirrored.slope, mirrored.curvature};
  }
};

/// Calls `visit` with an object of the distribution's type.
template <class Visit>
[[gnu::always_inline]] inline auto with_distribution(Distribution distribution, Visit visit) {
  switch (distribution) {
    case Distribution::extreme:
      return visit(ExtremeValue());
    case Distribution::normal:
      return visit(Normal());
    case Distribution::logistic:
      return visit(Logistic());
  }
  __builtin_unreachable();
}

/// What a row's time says of its life.
enum class Censoring : std::uint8_t { none, right, left, unknown };

/// A failure at time 0 is left-censored at the smallest positive time, and a censored 0 says nothing.
inline Censoring censoring_at(double time, bool failed) {
  if (time > 0) return failed ? Censoring::none : Censoring::right;
  return failed ? Censoring::left : Censoring::unknown;
}

/// Minus the log likelihood at z = (log time - location) / scale, without the scale's part.
template <class Known>
LossTerms life_terms(Known known, Censoring censoring, double z) {
  if (censoring == Censoring::none) return known.at(z);
  if (censoring == Censoring::right) return known.above(z);
  return censoring == Censoring::left ? known.below(z) : LossTerms{};
}

/// Its choices name the distribution of the lives, in the order of `Distribution`.
const Parameter& distribution_parameter();

/// The cumulative distribution function.
double probability_below(Distribution distribution, double z);
/// The inverse of `probability_below`, for a probability between 0 and 1.
double quantile_of(Distribution distribution, double probability);

}  // namespace wearcast
