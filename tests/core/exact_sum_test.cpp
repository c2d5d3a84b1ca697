#include "wearcast/core/exact_sum.hpp"

#include <cmath>
#include <initializer_list>
#include <limits>

#include "support/catch.hpp"
#include "wearcast/core/random.hpp"

namespace wearcast::test {
namespace {

double sum_of(std::initializer_list<double> terms) {
  ExactSum sum;
  for (const double term : terms) sum.add(term);
  return sum.value();
}

TEST_CASE("an exact sum keeps what ordinary addition cancels") {
  constexpr double kLargest = std::numeric_limits<double>::max();
  constexpr double kSmallest = std::numeric_limits<double>::denorm_min();
  CHECK(sum_of({}) == 0);
  CHECK(sum_of({1e300, 1, -1e300}) == 1);
  CHECK(sum_of({kLargest, kLargest, -kLargest}) == kLargest);
  CHECK(sum_of({1, -kSmallest, -1}) == -kSmallest);
}

TEST_CASE("an exact sum rounds once, with ties to even") {
  CHECK(sum_of({0x1p53, 1}) == 0x1p53);
  CHECK(sum_of({0x1p53, 1, 1e-200}) == 0x1p53 + 2);
  CHECK(sum_of({0x1p53, 3}) == 0x1p53 + 4);
}

TEST_CASE("two terms sum as the hardware sums them") {
  const Random random(1, Purpose::row_sample);
  int wrong = 0;
  for (std::uint64_t i = 0; i < 20000; ++i) {
    const int exponent = static_cast<int>(random.below(2000, 0, i)) - 1060;
    const double a = std::ldexp(random.normal(1, i), exponent);
    const double b = std::ldexp(random.normal(2, i), exponent + static_cast<int>(random.below(70, 3, i)));
    ExactSum first;
    ExactSum second;
    first.add(a);
    second.add(b);
    wrong += (first += second).value() == a + b ? 0 : 1;
  }
  CHECK(wrong == 0);
}

TEST_CASE("an exact sum passes on infinities and NaN") {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  CHECK(sum_of({1, kInfinity}) == kInfinity);
  CHECK(sum_of({-kInfinity, 1}) == -kInfinity);
  CHECK(std::isnan(sum_of({kInfinity, -kInfinity})));
  CHECK(std::isnan(sum_of({1, std::nan("")})));
}

TEST_CASE("a lane sum takes each term once") {
  for (const std::size_t count : {0U, 1U, 15U, 16U, 17U, 256U}) {
    const auto n = static_cast<double>(count);
    CHECK(lane_sum(count, [](std::size_t i) { return static_cast<double>(i + 1); }) == n * (n + 1) / 2);
  }
}

}  // namespace
}  // namespace wearcast::test
