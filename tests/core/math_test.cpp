#include <cmath>

#include "support/catch.hpp"
#include "wearcast/core/portable_math.hpp"
#include "wearcast/core/random.hpp"

namespace wearcast::test {
namespace {

TEST_CASE("portable exp and log are within 2 ulp of long double") {
  const Random random(2, Purpose::row_sample);
  for (std::uint64_t i = 0; i < 20000; ++i) {
    const double x = (random.uniform(0, i) - 0.5) * (i % 2 == 0 ? 1488 : 4);
    REQUIRE_THAT(portable_exp(x), WithinULP(static_cast<double>(std::exp(static_cast<long double>(x))), 2));
    const double y = std::exp(std::min(x, 709.0));
    REQUIRE_THAT(portable_log(y), WithinULP(static_cast<double>(std::log(static_cast<long double>(y))), 2));
  }
}

TEST_CASE("portable exp and log handle the ends of their ranges") {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  CHECK(portable_exp(0) == 1);
  CHECK(portable_exp(1e9) == kInfinity);
  CHECK(portable_exp(-kInfinity) == 0);
  CHECK(std::isnan(portable_exp(std::nan(""))));
  CHECK(portable_log(1) == 0);
  CHECK(portable_log(0) == -kInfinity);
  CHECK(portable_log(kInfinity) == kInfinity);
  CHECK(std::isnan(portable_log(-1)));
  CHECK(std::isnan(portable_log(std::nan(""))));
}

TEST_CASE("random words are Philox's") {
  // The known answer for a zero counter and key, from Salmon et al.'s test vectors.
  const std::array<std::uint32_t, 4> expected{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8};
  CHECK(Random(0, Purpose{}).words(0, 0) == expected);
  // From their library, Random123 1.14.
  const std::array<std::uint32_t, 4> mixed{0x7c65a453, 0x2242a655, 0x4f6415e0, 0xe012011f};
  CHECK(Random(0xa4093822, static_cast<Purpose>(3)).words(0x0370734413198a2e, 0x85a308d3243f6a88) == mixed);
}

TEST_CASE("normal draws have a normal's moments") {
  constexpr int kDraws = 200000;
  const Random random(3, Purpose::sensor_noise);
  double sum = 0;
  double squares = 0;
  double fourths = 0;
  for (std::uint64_t i = 0; i < kDraws; ++i) {
    const double x = random.normal(7, i);
    sum += x;
    squares += x * x;
    fourths += x * x * x * x;
  }
  // Four standard errors each.
  CHECK_THAT(sum / kDraws, WithinAbs(0, 4 * std::sqrt(1.0 / kDraws)));
  CHECK_THAT(squares / kDraws, WithinAbs(1, 4 * std::sqrt(2.0 / kDraws)));
  CHECK_THAT(fourths / kDraws, WithinAbs(3, 4 * std::sqrt(96.0 / kDraws)));
}

}  // namespace
}  // namespace wearcast::test
