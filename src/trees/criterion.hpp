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
  /// A leaf's output. The best split of categories is a threshold on this.
  virtual double output(const Cell& cell) const = 0;
};

}  // namespace wearcast
