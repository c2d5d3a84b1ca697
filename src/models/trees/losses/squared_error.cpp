#include "trees/losses/squared_error.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "trees/grower/dense_loops.hpp"
#include "trees/grower/row_words.hpp"

namespace wearcast::trees {
namespace {

// More channels would make the square of the last channel's unit underflow.
constexpr int kMostChannels = 16;
constexpr int kLeastExponent = -900;

/// What the search keeps of a gradient and of its weight, where it rounds them.
constexpr std::array<Targets::Digits, 2> kDigits{
    {{.low = Targets::kBits - 15}, {.low = Targets::kBits - 12}}};
static_assert(RowWords::fit_together(kDigits[0], kDigits[1]));

/// Rounds to the nearest integer, with ties to even.
double rounded(double value) { return (value + 0x1.8p52) - 0x1.8p52; }

}  // namespace

FixedPoint FixedPoint::holding(double largest, double spread, int bits) {
  if (largest == 0) return {};
  const int top = std::ilogb(largest) + 1;
  const int needed = bits + (spread > 0 ? top - std::ilogb(spread) : 0);
  const int channels = std::clamp((needed + Targets::kBits - 1) / Targets::kBits, 1, kMostChannels);
  return {std::max(top - Targets::kBits, kLeastExponent), static_cast<std::size_t>(channels)};
}

void FixedPoint::encode(std::span<const double> values, Targets& targets) const {
  targets.channels.resize(channels);
  for (auto& channel : targets.channels) channel.resize(values.size());
  const double scale = 1 / unit();
  if (channels == 1) {
    dense_loops().round_to_integers(values, scale, targets.channels[0].data());
    return;
  }
  for (std::size_t row = 0; row < values.size(); ++row) {
    double rest = values[row] * scale;
    for (auto& channel : targets.channels) {
      const double digit = rounded(rest);
      channel[row] = static_cast<std::int32_t>(digit);
      rest = (rest - digit) * kChannelBase;
    }
  }
}

double FixedPoint::unit() const { return std::ldexp(1.0, exponent); }

void FixedPoint::round(std::span<double> values) const {
  const double step = unit();
  const double scale = 1 / step;
  for (double& value : values) value = rounded(value * scale) * step;
}

LabelScale LabelScale::of(std::span<const double> sorted) {
  if (sorted.empty()) return {};
  std::vector<double> gaps;
  for (std::size_t i = 1; i < sorted.size(); ++i) {
    if (sorted[i] > sorted[i - 1]) gaps.push_back(sorted[i] - sorted[i - 1]);
  }
  LabelScale label_scale{.centre = sorted[sorted.size() / 2]};
  if (gaps.empty()) return label_scale;
  // The median gap times the number of gaps. Unlike a distance between quantiles, it stays small when
  // the labels form narrow clusters far apart.
  const auto median = gaps.begin() + (std::ssize(gaps) - 1) / 2;
  std::ranges::nth_element(gaps, median);
  label_scale.spread = *median * static_cast<double>(gaps.size());
  return label_scale;
}

void SquaredError::gains(const LeftSides& sides, const RowTotals& total, double* gains) const {
  // The gain is (left sum * rows - sum * left rows)^2 / (left rows * right rows * rows). Unlike a difference
  // of squares, this does not cancel when the mean is far from 0, and it is 0 in a node of equal labels.
  const auto rows = static_cast<double>(total.rows);
  std::fill_n(gains, sides.count, 0.0);
  for (std::size_t channel = format_.channels; channel-- > 0;) {
    dense_loops().add_contrasts(sides.sums + channel * LeftSides::kStride, sides.rows, sides.count,
                                static_cast<double>(total.sums[channel]), rows, 1 / kChannelBase, gains);
  }
  dense_loops().contrasts_to_gains(sides.rows, sides.count, rows, gains);
}

double SquaredError::gain_unit() const { return std::ldexp(1.0, 2 * format_.exponent); }

double SquaredError::output(const RowTotals& cell, std::size_t /*index*/) const {
  return std::ldexp(format_.sum_of(cell) / static_cast<double>(cell.rows), format_.exponent);
}

double weight_unit(double largest) { return FixedPoint::holding(largest, 0, 1).unit(); }

WeightedError::WeightedError(const Communicator& comm, std::span<const double> sums,
                             std::span<const double> weights, double spread, int bits, double least_weight,
                             Targets& targets)
    : targets_(targets),
      format_(FixedPoint::holding(comm.max(largest_distance(sums)), spread, bits)),
      weight_unit_(weight_unit(comm.max(largest_distance(weights)))),
      least_weight_(least_weight / weight_unit_) {
  // Reuses the last tree's memory.
  Buffer<std::int32_t> integers =
      targets.channels.empty() ? Buffer<std::int32_t>() : std::move(targets.channels.back());
  format_.encode(sums, targets);
  integers.resize(weights.size());
  dense_loops().round_to_integers(weights, 1 / weight_unit_, integers.data());
  for (std::int32_t& integer : integers) integer = std::max(integer, 1);
  targets.channels.push_back(std::move(integers));
}

void WeightedError::gains(const LeftSides& sides, const RowTotals& total, double* gains) const {
  const double sum = format_.sum_of(total);
  const auto weight = static_cast<double>(total.sums.back());
  const double* left_weights = sides.sums + format_.channels * LeftSides::kStride;
  // Each row's sum was rounded on its own, so equal values differ by up to this much in the contrast.
  const double rounding = weight * (std::ldexp(static_cast<double>(total.rows),
                                               -Targets::kBits * static_cast<int>(format_.channels - 1)) +
                                    0x1p-50 * std::abs(sum));
  // Where the search rounds, a row adds noise with a standard deviation of at most half a unit. A contrast
  // must stand out by six such deviations, or a node of equal errors would be split.
  const auto unit = [&](std::size_t channel) {
    return static_cast<double>((1 << targets_.digits_of(channel).low) - 1);
  };
  const double noise = 3 * (unit(0) + unit(format_.channels) * std::abs(sum) / weight);
  const auto rows = static_cast<double>(total.rows);
  for (std::size_t i = 0; i < sides.count; ++i) {
    const double left = left_weights[i];
    const double right = weight - left;
    const double left_sum =
        format_.join([&](std::size_t channel) { return sides.sums[channel * LeftSides::kStride + i]; });
    const double contrast = left_sum * weight - sum * left;
    const double least_square =
        noise * noise * (sides.rows[i] * right * right + (rows - sides.rows[i]) * left * left);
    const bool counts = std::abs(contrast) > rounding && contrast * contrast > least_square &&
                        std::min(left, right) > least_weight_;
    gains[i] = counts ? contrast * contrast / (left * right * weight) : 0;
  }
}

double WeightedError::gain_unit() const { return format_.unit() / weight_unit_ * format_.unit(); }

double WeightedError::weight(const RowTotals& cell) const {
  return static_cast<double>(cell.sums.back()) * weight_unit_;
}

double WeightedError::output(const RowTotals& cell, std::size_t /*index*/) const {
  return format_.sum_of(cell) * format_.unit() / weight(cell);
}

bool are_even(const Communicator& comm, std::span<const double> weights, double unit) {
  const double least = std::ldexp(unit, kDigits[1].low + 5);
  return comm.sum(std::ranges::count_if(weights, [&](double weight) { return weight < least; })) == 0;
}

void round_if_harmless(const Communicator& comm, std::int64_t fewest_rows, Targets& targets) {
  // A quarter of the rows must keep this many digits. Those that are already fitted well have small
  // gradients.
  constexpr int kLeastDigits = 4;
  targets.digits.clear();
  if (targets.channels.size() != kDigits.size()) return;
  const auto small_in = [&](std::size_t channel) {
    return dense_loops().count_below(targets.channels[channel], 1 << (kDigits[channel].low + kLeastDigits));
  };
  std::array<std::int64_t, 3> counts{std::ssize(targets.channels[0]), small_in(0), small_in(1)};
  comm.sum(counts);
  if (counts[0] >= fewest_rows && 4 * std::max(counts[1], counts[2]) <= 3 * counts[0])
    targets.digits.assign(kDigits.begin(), kDigits.end());
}

}  // namespace wearcast::trees
