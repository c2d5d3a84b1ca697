#pragma once

#include <cstddef>
#include <optional>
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

/// Describes a gain of `factor` (left sum * weight - sum * left weight)^2 / (left weight * right weight *
/// weight), whose sums are those of the first channel, with any further digits.
struct GainForm {
  /// Without one, each row weighs 1.
  std::optional<std::size_t> weight_channel;
  /// A side that weighs less gains nothing.
  double least_weight = 0;
  double factor = 1;
};

/// Gives a meaning to the integer channels. The grower only adds them up.
class Criterion {
 public:
  virtual ~Criterion() = default;

  /// The loss that each split removes, in multiples of `gain_unit`. It is never negative. No side is empty.
  virtual void gains(const LeftSides& sides, const RowTotals& total, double* gains) const = 0;
  virtual double gain_unit() const = 0;
  /// If gains have this form or are less, most features can be ruled out without calling `gains`.
  virtual std::optional<GainForm> gain_form() const { return std::nullopt; }
  /// Whether it is plain from a node's totals that no split gains anything.
  virtual bool is_pure(const RowTotals& /*total*/) const { return false; }
  /// What a node's gain is divided by, to compare it with `GrowthSettings::least_gain`.
  virtual double weight(const RowTotals& cell) const { return static_cast<double>(cell.rows); }
  /// How many values a leaf holds.
  virtual std::size_t outputs() const { return 1; }
  /// One of a leaf's outputs. Categories are sorted by it, which with one output finds their best split.
  virtual double output(const RowTotals& cell, std::size_t index) const = 0;
};

}  // namespace wearcast::trees
