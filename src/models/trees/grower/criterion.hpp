#pragma once

#include <cstddef>
#include <span>

#include "trees/grower/histogram.hpp"

namespace wearcast::trees {

/// The candidate splits of one node: for each, the totals of its left side.
struct LeftSides {
  static constexpr std::size_t kStride = 256;

  std::size_t count = 0;
  const double* rows = nullptr;
  /// By channel, `kStride` apart.
  const double* sums = nullptr;
};

/// Gives a meaning to the integer channels. The grower only adds them up.
class Criterion {
 public:
  virtual ~Criterion() = default;

  /// The loss that each split removes, in multiples of `gain_unit`. It is never negative. No side is empty.
  virtual void gains(const LeftSides& sides, const RowTotals& total, double* gains) const = 0;
  virtual double gain_unit() const = 0;
  /// What a node's gain is divided by, to compare it with `GrowthSettings::least_gain`.
  virtual double weight(const RowTotals& cell) const { return static_cast<double>(cell.rows); }
  /// How many values a leaf holds.
  virtual std::size_t outputs() const { return 1; }
  /// One of a leaf's outputs. Categories are sorted by it, which with one output finds their best split.
  virtual double output(const RowTotals& cell, std::size_t index) const = 0;
};

}  // namespace wearcast::trees
