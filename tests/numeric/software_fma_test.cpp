#include "software_fma.hpp"

#include <limits>

#include "support/catch.hpp"
#include "wearcast/core/random.hpp"

namespace wearcast::test {
namespace {

template <class T>
bool fuses_as_the_library_does(T a, T b, T c) {
  const T found = numeric::fused::software_fma(a, b, c);
  const T expected = std::fma(a, b, c);
  return std::isnan(expected) ? std::isnan(found)
                              : found == expected && std::signbit(found) == std::signbit(expected);
}

TEMPLATE_TEST_CASE("the software multiply-add has the bits of std::fma", "", float, double) {
  using Limits = std::numeric_limits<TestType>;
  const TestType step = Limits::epsilon();
  std::vector<TestType> edges{0,
                              1,
                              1 + step,
                              1 - step / 2,
                              step / 2,
                              step * step,
                              3,
                              Limits::denorm_min(),
                              Limits::min(),
                              std::sqrt(Limits::min()),
                              std::sqrt(Limits::max()),
                              Limits::max(),
                              Limits::infinity()};
  for (const TestType edge : std::vector(edges)) edges.push_back(-edge);
  int wrong = 0;
  for (const TestType a : edges) {
    for (const TestType b : edges) {
      for (const TestType c : edges) wrong += fuses_as_the_library_does(a, b, c) ? 0 : 1;
    }
  }

  // Numbers of few digits often fall halfway between two results, where rounding twice goes wrong.
  const Random random(5, Purpose::sensor_noise);
  std::uint64_t draws = 0;
  const auto below = [&](int end) { return static_cast<int>(random.uniform(0, draws++) * end); };
  const auto draw = [&](int exponents) {
    const int digits = 1 + below(Limits::digits);
    const double whole = std::floor(std::ldexp(2 * random.uniform(0, draws++) - 1, digits));
    return static_cast<TestType>(std::ldexp(whole, below(exponents) - exponents / 2 - digits));
  };
  for (int i = 0; i < 200000; ++i) {
    const TestType a = draw(i % 4 == 0 ? Limits::max_exponent : 8);
    const TestType b = draw(i % 4 == 0 ? Limits::max_exponent : 8);
    const TestType c = draw(4 * Limits::digits);
    wrong += fuses_as_the_library_does(a, b, i % 3 == 0 ? c - a * b : c) ? 0 : 1;
  }
  CHECK(wrong == 0);
}

}  // namespace
}  // namespace wearcast::test
