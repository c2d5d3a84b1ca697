#pragma once

#include <cstddef>
#include <span>

#include "trees/histogram.hpp"

namespace wearcast {

/// Ways to split one node: for each, the totals of its left side.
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
  Criterion() = default;
  Criterion(const Criterion&) = default;
  Criterion& operator=(const Criterion&) = default;
  virtual ~Criterion() = default;

  /// The loss that each way removes, in multiples of `gain_unit`. It is never negative. No side is empty.
  virtual void gains(const LeftSides& sides, const Cell& total, double* gains) const = 0;
  virtual double gain_unit() const = 0;
  /// What a node's gain is divided by, to compare it with `min-info-gain`.
  virtual double weight(const Cell& cell) const { return static_cast<double>(cell.rows); }
  /// As in `Predictions`.
  virtual std::size_t outputs() const { return 1; }
  /// One of a leaf's outputs. Splits of categories are thresholds on these; with one output, none is better.
  virtual double output(const Cell& cell, std::size_t index) const = 0;
};

}  // namespace wearcast
