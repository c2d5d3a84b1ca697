#include "wearcast/core/special.hpp"

#include <cmath>

#include "support/catch.hpp"
#include "wearcast/core/distributions.hpp"

namespace wearcast::test {
namespace {

TEST_CASE("special functions agree with the C library's") {
  for (int step = 0; step < 3700; ++step) {
    const double z = step / 100.0;
    CAPTURE(z);
    // Rounding z / sqrt(2) alone costs z^2 units of the last place.
    CHECK_THAT(normal_p_value(z), WithinRel(std::erfc(z / std::sqrt(2)), 2e-15 + 4e-16 * z * z));
    CHECK_THAT(log_gamma(z * z + 0.01),
               WithinAbs(std::lgamma(z * z + 0.01), 2e-14) || WithinRel(std::lgamma(z * z + 0.01), 1e-15));
    CHECK_THAT(portable_log1p(std::exp(5 - z)), WithinRel(std::log1p(std::exp(5 - z)), 1e-15));
    CHECK_THAT(portable_pow(z, 2.7), WithinRel(std::pow(z, 2.7), 1e-14));
  }
  CHECK(portable_pow(20, 5) == 3200000);
  CHECK(portable_pow(-2, -3) == -0.125);
  CHECK(std::isnan(portable_pow(-2, 0.3)));
}

TEST_CASE("p-values agree with closed forms and with R") {
  for (const double t : {0.0, 1e-3, 0.7, 3.0, 1e4}) {
    CHECK_THAT(student_p_value(t, 1), WithinRel(2 * std::atan2(1, t) / std::numbers::pi, 1e-13));
    CHECK_THAT(student_p_value(-t, 2), WithinRel(2 / (2 + t * t + t * std::sqrt(2 + t * t)), 1e-13));
  }
  // 2 * pt(-2.5, 2e6) and 2 * pt(-30, 500).
  CHECK_THAT(student_p_value(2.5, 2e6), WithinRel(0.01241941007676082, 1e-9));
  CHECK_THAT(student_p_value(30, 500), WithinRel(7.2142888884282899e-114, 1e-12));
}

TEST_CASE("each distribution's pieces agree with each other, far into the tails") {
  const Distribution distribution =
      GENERATE(Distribution::extreme, Distribution::normal, Distribution::logistic);
  with_distribution(distribution, [&](auto known) {
    for (const double z : {-30.0, -4.0, -0.3, 0.2, 2.0, 5.0}) {
      CAPTURE(distribution, z);
      CHECK_THAT(std::exp(-known.above(z).value) + std::exp(-known.below(z).value), WithinAbs(1, 1e-15));
      CHECK_THAT(known.above(z).slope, WithinRel(std::exp(known.above(z).value - known.at(z).value), 1e-12));
      CHECK_THAT(known.below(z).slope, WithinRel(-std::exp(known.below(z).value - known.at(z).value), 1e-12));
      for (const auto piece : {known.at, known.above, known.below}) {
        const double change = (piece(z + 1e-6).slope - piece(z - 1e-6).slope) / 2e-6;
        CHECK_THAT(piece(z).curvature, WithinRel(change, 1e-6) || WithinAbs(change, 1e-9));
      }
    }
  });
  for (const double probability : {1e-12, 0.05, 0.4999, 0.5, 0.9, 0.999999})
    CHECK_THAT(probability_below(distribution, quantile_of(distribution, probability)),
               WithinRel(probability, 1e-13));
}

}  // namespace
}  // namespace wearcast::test
