#include "trees/weighted_error.hpp"

#include <algorithm>
#include <cmath>

#include "trees/dense_loops.hpp"

namespace wearcast {

double weight_unit(double largest) { return FixedPoint::holding(largest, 0, 1).unit(); }

WeightedError::WeightedError(const Communicator& comm, std::span<const double> sums,
                             std::span<const double> weights, double spread, int bits, double least_weight,
                             Targets& targets)
    : format_(FixedPoint::holding(comm.max(largest_distance(sums, 0)), spread, bits)),
      weight_unit_(weight_unit(comm.max(largest_distance(weights, 0)))),
      least_weight_(least_weight / weight_unit_) {
  // Reuses the last tree's memory.
  Buffer<std::int32_t> integers =
      targets.channels.empty() ? Buffer<std::int32_t>() : std::move(targets.channels.back());
  format_.encode(sums, 0, targets);
  integers.resize(weights.size());
  round_to_integers(weights, 0, 1 / weight_unit_, integers.data());
  for (std::int32_t& integer : integers) integer = std::max(integer, 1);
  targets.channels.push_back(std::move(integers));
}

void WeightedError::gains(const LeftSides& sides, const Cell& total, double* gains) const {
  const double sum = sum_of(total);
  const auto weight = static_cast<double>(total.sums.back());
  const double* left_weights = sides.sums + format_.channels * LeftSides::kStride;
  // Each row's sum was rounded on its own, so equal values differ by up to this much in the contrast.
  const double rounding = weight * (std::ldexp(static_cast<double>(total.rows),
                                               -Targets::kBits * static_cast<int>(format_.channels - 1)) +
                                    0x1p-50 * std::abs(sum));
  for (std::size_t i = 0; i < sides.count; ++i) {
    const double left = left_weights[i];
    const double left_sum =
        format_.join([&](std::size_t channel) { return sides.sums[channel * LeftSides::kStride + i]; });
    const double contrast = left_sum * weight - sum * left;
    const bool counts = std::abs(contrast) > rounding && std::min(left, weight - left) > least_weight_;
    gains[i] = counts ? contrast * contrast / (left * (weight - left) * weight) : 0;
  }
}

double WeightedError::gain_unit() const { return format_.unit() / weight_unit_ * format_.unit(); }

double WeightedError::weight(const Cell& cell) const {
  return static_cast<double>(cell.sums.back()) * weight_unit_;
}

double WeightedError::output(const Cell& cell, std::size_t /*index*/) const {
  return sum_of(cell) * format_.unit() / weight(cell);
}

double WeightedError::sum_of(const Cell& cell) const {
  return format_.join([&](std::size_t channel) { return static_cast<double>(cell.sums[channel]); });
}

}  // namespace wearcast
