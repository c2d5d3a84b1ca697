#include "wearcast/core/exact_sum.hpp"

#include <bit>
#include <cmath>
#include <limits>

namespace wearcast {
namespace {

constexpr int kDigitBits = 32;
constexpr std::uint64_t kDigitMask = 0xffffffff;
constexpr int kLowestExponent = -1074;
constexpr std::int64_t kTermsPerCarry = std::int64_t{1} << 29;

}  // namespace

void ExactSum::add(double value) {
  if (!std::isfinite(value)) {
    // NaN counts as both, since infinity less infinity is NaN.
    positive_infinities_ += value < 0 ? 0 : 1;
    negative_infinities_ += value > 0 ? 0 : 1;
    return;
  }
  const auto bits = std::bit_cast<std::uint64_t>(value);
  const std::uint64_t exponent = (bits >> 52) & 0x7ff;
  const std::uint64_t implicit_one = exponent == 0 ? 0 : 1;
  const std::uint64_t mantissa = (bits & ((std::uint64_t{1} << 52) - 1)) | (implicit_one << 52);
  const std::uint64_t position = exponent - implicit_one;
  const std::size_t digit = position / kDigitBits;
  const std::uint64_t shift = position % kDigitBits;
  const std::int64_t sign = value < 0 ? -1 : 1;
  const std::uint64_t upper = mantissa >> (kDigitBits - shift);
  digits_[digit] += sign * static_cast<std::int64_t>((mantissa << shift) & kDigitMask);
  digits_[digit + 1] += sign * static_cast<std::int64_t>(upper & kDigitMask);
  digits_[digit + 2] += sign * static_cast<std::int64_t>(upper >> kDigitBits);
  if (++terms_since_carry_ >= kTermsPerCarry) normalize();
}

ExactSum& ExactSum::operator+=(const ExactSum& other) {
  for (std::size_t i = 0; i < kDigits; ++i) digits_[i] += other.digits_[i];
  positive_infinities_ += other.positive_infinities_;
  negative_infinities_ += other.negative_infinities_;
  normalize();
  return *this;
}

void ExactSum::normalize() {
  for (std::size_t i = 0; i + 1 < kDigits; ++i) {
    digits_[i + 1] += digits_[i] >> kDigitBits;
    digits_[i] &= static_cast<std::int64_t>(kDigitMask);
  }
  terms_since_carry_ = 0;
}

double ExactSum::value() const {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  if (positive_infinities_ > 0 && negative_infinities_ > 0) return std::numeric_limits<double>::quiet_NaN();
  if (positive_infinities_ > 0) return kInfinity;
  if (negative_infinities_ > 0) return -kInfinity;

  ExactSum magnitude = *this;
  magnitude.normalize();
  const bool negative = magnitude.digits_.back() < 0;
  if (negative) {
    for (std::int64_t& digit : magnitude.digits_) digit = -digit;
    magnitude.normalize();
  }
  const auto digit = [&](int i) {
    return i < 0 ? std::uint64_t{0}
                 : static_cast<std::uint64_t>(magnitude.digits_[static_cast<std::size_t>(i)]);
  };
  int top = static_cast<int>(kDigits) - 1;
  while (top >= 0 && digit(top) == 0) --top;
  if (top < 0) return 0;

  // The leading 64 bits, with the last one set if anything follows, round as the whole number would.
  const int spare = std::countl_zero(static_cast<std::uint32_t>(digit(top)));
  const std::uint64_t third = digit(top - 2) << spare;
  const std::uint64_t leading =
      (((digit(top) << kDigitBits) | digit(top - 1)) << spare) | (third >> kDigitBits);
  bool more = (third & kDigitMask) != 0;
  for (int i = top - 3; i >= 0; --i) more = more || digit(i) != 0;
  const double rounded = std::ldexp(static_cast<double>(leading | (more ? 1U : 0U)),
                                    (top - 1) * kDigitBits - spare + kLowestExponent);
  return negative ? -rounded : rounded;
}

}  // namespace wearcast
