#pragma once

// glibc picks its exp and log by CPU, and their last bits differ. These use only IEEE arithmetic and have no
// branches, so a loop over them vectorises and gives the bits of a single call. Both are good to 2 ulp.

#include <bit>
#include <cstdint>
#include <limits>

namespace wearcast {
namespace detail {

// ln 2 in two parts; the first has enough trailing zeros that its product with an exponent is exact.
inline constexpr double kLn2High = 0x1.62e42feep-1;
inline constexpr double kLn2Low = 0x1.a39ef35793c76p-33;
// Adding this to a small double rounds it to an integer and leaves that integer in the low bits.
inline constexpr double kRoundingShift = 0x1.8p52;

[[gnu::always_inline]] inline double power_of_two(double exponent) {
  return std::bit_cast<double>((std::bit_cast<std::uint64_t>(exponent + kRoundingShift) + 1023) << 52);
}

}  // namespace detail

[[gnu::always_inline]] inline double portable_exp(double x) {
  x = x > 710.0 ? 710.0 : x;
  x = x < -746.0 ? -746.0 : x;
  const double k = (x * 0x1.71547652b82fep0 + detail::kRoundingShift) - detail::kRoundingShift;
  const double r = (x - k * detail::kLn2High) - k * detail::kLn2Low;
  // Taylor's series to r^13, in pairs so that the chain of dependent operations is short.
  const double r2 = r * r;
  double tail = 1.0 / 479001600 + r * (1.0 / 6227020800);
  tail = tail * r2 + (1.0 / 3628800 + r * (1.0 / 39916800));
  tail = tail * r2 + (1.0 / 40320 + r * (1.0 / 362880));
  tail = tail * r2 + (1.0 / 720 + r * (1.0 / 5040));
  tail = tail * r2 + (1.0 / 24 + r * (1.0 / 120));
  tail = tail * r2 + (1.0 / 2 + r * (1.0 / 6));
  // Scaling in two steps reaches subnormal numbers and infinity.
  const double half = (k * 0.5 + detail::kRoundingShift) - detail::kRoundingShift;
  return (1.0 + (r + tail * r2)) * detail::power_of_two(half) * detail::power_of_two(k - half);
}

[[gnu::always_inline]] inline double portable_log(double x) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  constexpr std::uint64_t kRootHalf = 0x3fe6a09e667f3bcd;
  constexpr std::uint64_t kOne = 0x3ff0000000000000;
  constexpr std::uint64_t kFraction = 0x000fffffffffffff;
  // x = 2^k (1 + f), with 1 + f between the square roots of 1/2 and 2.
  const bool subnormal = x < std::numeric_limits<double>::min();
  const std::uint64_t bits = std::bit_cast<std::uint64_t>(subnormal ? x * 0x1p54 : x) + (kOne - kRootHalf);
  const double biased = std::bit_cast<double>((bits >> 52) | std::bit_cast<std::uint64_t>(0x1p52)) - 0x1p52;
  const double k = biased - (subnormal ? 1077.0 : 1023.0);
  const double f = std::bit_cast<double>((bits & kFraction) + kRootHalf) - 1.0;
  // log(1 + f) = 2 atanh(s) = f - s (f - series).
  const double s = f / (2.0 + f);
  const double z = s * s;
  const double z2 = z * z;
  double series = 2.0 / 19 + z * (2.0 / 21);
  series = series * z2 + (2.0 / 15 + z * (2.0 / 17));
  series = series * z2 + (2.0 / 11 + z * (2.0 / 13));
  series = series * z2 + (2.0 / 7 + z * (2.0 / 9));
  series = series * z2 + (2.0 / 3 + z * (2.0 / 5));
  double result = k * detail::kLn2High + (f - (s * (f - series * z) - k * detail::kLn2Low));
  result = x < kInfinity ? result : x;
  result = x == 0 ? -kInfinity : result;
  return x < 0 ? std::numeric_limits<double>::quiet_NaN() : result;
}

}  // namespace wearcast
