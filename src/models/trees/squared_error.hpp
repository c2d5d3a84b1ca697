#pragma once

#include <span>

#include "trees/criterion.hpp"

namespace wearcast {

inline constexpr double kChannelBase = 1 << Targets::kBits;

/// Real values as integers: each channel holds `Targets::kBits` more binary digits than the one before.
struct FixedPoint {
  /// The first channel counts in 2 to this power.
  int exponent = 0;
  std::size_t channels = 1;

  /// Holds values up to `largest`, with `bits` digits or more for differences as small as `spread`.
  /// So one huge value adds channels instead of taking the others' digits.
  static FixedPoint holding(double largest, double spread, int bits);

  /// Writes `values - centre`, rounded to the last channel's unit, to the same rows of `targets`.
  void encode(std::span<const double> values, double centre, Targets& targets) const;
  /// The value of `sum_of(channel)` for all channels, in the first one's unit.
  template <class SumOf>
  double join(SumOf sum_of) const {
    double sum = 0;
    for (std::size_t channel = channels; channel-- > 0;) sum = sum / kChannelBase + sum_of(channel);
    return sum;
  }
  /// Of the first channel.
  double unit() const;
  /// To whole multiples of `unit`.
  void round(std::span<double> values) const;
};

/// The middle and the width of the bulk of some labels, which outliers do not move.
struct Bulk {
  double centre = 0;
  /// 0 if all are equal.
  double spread = 0;

  static Bulk of(std::span<const double> sorted);
};

/// Least squares on fixed-point values.
class SquaredError final : public Criterion {
 public:
  explicit SquaredError(FixedPoint format) : format_(format) {}

  void gains(const LeftSides& sides, const Cell& total, double* gains) const override;
  double gain_unit() const override;
  double output(const Cell& cell, std::size_t index) const override;

 private:
  FixedPoint format_;
};

}  // namespace wearcast
