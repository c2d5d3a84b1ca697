#include "trees/squared_error.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "trees/dense_loops.hpp"

namespace wearcast {
namespace {

// More would make the square of the last channel's unit underflow.
constexpr int kMostChannels = 16;
constexpr int kLeastExponent = -900;

/// To the nearest integer, with ties to even.
double rounded(double value) { return (value + 0x1.8p52) - 0x1.8p52; }

}  // namespace

FixedPoint FixedPoint::holding(double largest, double spread, int bits) {
  if (largest == 0) return {};
  const int top = std::ilogb(largest) + 1;
  const int needed = bits + (spread > 0 ? top - std::ilogb(spread) : 0);
  const int channels = std::clamp((needed + Targets::kBits - 1) / Targets::kBits, 1, kMostChannels);
  return {std::max(top - Targets::kBits, kLeastExponent), static_cast<std::size_t>(channels)};
}

void FixedPoint::encode(std::span<const double> values, double centre, Targets& targets) const {
  targets.channels.resize(channels);
  for (auto& channel : targets.channels) channel.resize(values.size());
  const double scale = 1 / unit();
  if (channels == 1) {
    round_to_integers(values, centre, scale, targets.channels[0].data());
    return;
  }
  for (std::size_t row = 0; row < values.size(); ++row) {
    double rest = (values[row] - centre) * scale;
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

Bulk Bulk::of(std::span<const double> sorted) {
  if (sorted.empty()) return {};
  std::vector<double> gaps;
  for (std::size_t i = 1; i < sorted.size(); ++i) {
    if (sorted[i] > sorted[i - 1]) gaps.push_back(sorted[i] - sorted[i - 1]);
  }
  Bulk bulk{.centre = sorted[sorted.size() / 2]};
  if (gaps.empty()) return bulk;
  // The median gap times the number of gaps. Unlike a distance between quantiles, it stays small when
  // the labels form narrow clusters far apart.
  const auto median = gaps.begin() + (std::ssize(gaps) - 1) / 2;
  std::ranges::nth_element(gaps, median);
  bulk.spread = *median * static_cast<double>(gaps.size());
  return bulk;
}

void SquaredError::gains(const LeftSides& sides, const Cell& total, double* gains) const {
  // The gain is (left sum * rows - sum * left rows)^2 / (left rows * right rows * rows). Unlike a difference
  // of squares, this does not cancel when the mean is far from 0, and it is 0 in a node of equal labels.
  const auto rows = static_cast<double>(total.rows);
  std::fill_n(gains, sides.count, 0.0);
  for (std::size_t channel = format_.channels; channel-- > 0;) {
    add_contrasts(sides.sums + channel * LeftSides::kStride, sides.rows, sides.count,
                  static_cast<double>(total.sums[channel]), rows, 1 / kChannelBase, gains);
  }
  contrasts_to_gains(sides.rows, sides.count, rows, gains);
}

double SquaredError::gain_unit() const { return std::ldexp(1.0, 2 * format_.exponent); }

double SquaredError::output(const Cell& cell, std::size_t /*index*/) const {
  const double sum =
      format_.join([&](std::size_t channel) { return static_cast<double>(cell.sums[channel]); });
  return std::ldexp(sum / static_cast<double>(cell.rows), format_.exponent);
}

}  // namespace wearcast
