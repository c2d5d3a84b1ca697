#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace wearcast {

/// Adds doubles without rounding, so that the order of the terms cannot matter.
/// It is a fixed-point number wide enough for every double, in 32-bit digits with room for carries.
class ExactSum {
 public:
  void add(double value);
  ExactSum& operator+=(const ExactSum& other);

  /// The sum, rounded once to the nearest double. Infinities and NaN behave as in ordinary addition.
  double value() const;

  /// Propagates carries. Afterwards up to 2^30 sums can be combined by adding their words as integers.
  void normalize();

 private:
  static constexpr std::size_t kDigits = 68;

  std::array<std::int64_t, kDigits> digits_{};
  std::int64_t positive_infinities_ = 0;
  std::int64_t negative_infinities_ = 0;
  std::int64_t terms_since_carry_ = 0;
};

/// Rounded sums inside a block of rows always use this many running totals, whatever the CPU's vector width.
inline constexpr std::size_t kSumLanes = 16;

/// The rounded sum of `term(0)` to `term(count - 1)`, in an order that is the same on every CPU.
template <class Term>
inline double lane_sum(std::size_t count, Term term) {
  std::array<double, kSumLanes> lanes{};
  std::size_t i = 0;
  for (; i + kSumLanes <= count; i += kSumLanes) {
    for (std::size_t lane = 0; lane < kSumLanes; ++lane) lanes[lane] += term(i + lane);
  }
  for (std::size_t lane = 0; i + lane < count; ++lane) lanes[lane] += term(i + lane);
  for (std::size_t width = kSumLanes / 2; width > 0; width /= 2) {
    for (std::size_t lane = 0; lane < width; ++lane) lanes[lane] += lanes[lane + width];
  }
  return lanes[0];
}

}  // namespace wearcast
