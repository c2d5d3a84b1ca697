#pragma once

#include <span>

#include "trees/grower/criterion.hpp"

namespace wearcast::trees {

inline constexpr double kChannelBase = 1 << Targets::kBits;

/// Real values as integers: each channel holds `Targets::kBits` more binary digits than the one before.
struct FixedPoint {
  /// The first channel counts in 2 to this power.
  int exponent = 0;
  std::size_t channels = 1;

  /// Holds values up to `largest`, with `bits` digits or more for differences as small as `spread`.
  /// So one huge value adds channels instead of taking the others' digits.
  static FixedPoint holding(double largest, double spread, int bits);

  /// Writes the values, rounded to the last channel's unit, to the same rows of `targets`.
  void encode(std::span<const double> values, Targets& targets) const;
  /// The value of `sum_of(channel)` for all channels, in the first one's unit.
  template <class SumOf>
  double join(SumOf sum_of) const {
    double sum = 0;
    for (std::size_t channel = channels; channel-- > 0;) sum = sum / kChannelBase + sum_of(channel);
    return sum;
  }
  double sum_of(const RowTotals& cell) const {
    return join([&](std::size_t channel) { return static_cast<double>(cell.sums[channel]); });
  }
  /// What 1 stands for in the first channel.
  double unit() const;
  /// Rounds to whole multiples of `unit`.
  void round(std::span<double> values) const;
};

/// Robust estimates of the centre and the spread of some labels, which outliers do not move.
struct LabelScale {
  double centre = 0;
  /// 0 if all are equal.
  double spread = 0;

  static LabelScale of(std::span<const double> sorted);
};

/// Least squares on fixed-point values.
class SquaredError final : public Criterion {
 public:
  explicit SquaredError(FixedPoint format) : format_(format) {}

  void gains(const LeftSides& sides, const RowTotals& total, double* gains) const override;
  double gain_unit() const override;
  std::optional<GainForm> gain_form() const override { return GainForm(); }
  double output(const RowTotals& cell, std::size_t index) const override;

 private:
  FixedPoint format_;
};

/// The unit in which weights of up to `largest` fit a channel.
double weight_unit(double largest);

/// Weighted least squares, which with gradients as the sums and Hessians as the weights is Newton's step.
/// The sums' channels come first, and the weights' last.
class WeightedError final : public Criterion {
 public:
  /// Collective. Writes each row's weight times its value, and its weight, to `targets`. See
  /// `FixedPoint::holding` for `spread` and `bits`. No side of a split may weigh less than `least_weight`.
  /// The targets must outlast the criterion.
  WeightedError(const Communicator& comm, std::span<const double> sums, std::span<const double> weights,
                double spread, int bits, double least_weight, Targets& targets);

  void gains(const LeftSides& sides, const RowTotals& total, double* gains) const override;
  double gain_unit() const override;
  std::optional<GainForm> gain_form() const override { return GainForm{format_.channels, least_weight_}; }
  double weight(const RowTotals& cell) const override;
  double output(const RowTotals& cell, std::size_t index) const override;

 private:
  const Targets& targets_;
  FixedPoint format_;
  double weight_unit_;
  double least_weight_;
};

/// Collective. Whether each weight would keep five binary digits after `round_if_harmless`.
bool are_even(const Communicator& comm, std::span<const double> weights, double unit);

// With fewer rows than these, the search stays exact. For Newton's steps, rounding would save little. In
// regression, a weight of 2 then gives the trees of a repeated row.
inline constexpr std::int64_t kFewestRoundedNewtonRows = 8192;
inline constexpr std::int64_t kFewestRoundedWeightedRows = 65536;

/// Collective. Lets the search for splits round the targets of a `WeightedError`, so that both channels share
/// a word, if there are at least `fewest_rows` and the rounding is far below the usual size of the larger
/// targets. The rows' weights must be even.
void round_if_harmless(const Communicator& comm, std::int64_t fewest_rows, Targets& targets);

}  // namespace wearcast::trees
