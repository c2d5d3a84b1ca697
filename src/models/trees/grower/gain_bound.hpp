#pragma once

#include "trees/grower/criterion.hpp"

namespace wearcast::trees {

/// An upper bound on the gain of a numeric feature's splits, in a node whose histogram is packed. It takes
/// single precision and no branch, and is within a few parts in a million of the best gain. So the exact
/// search is needed for few features, and the result does not depend on the bound's rounding.
struct GainBound {
  GainBound(const GainForm& form, const Targets& targets, const RowTotals& total,
            std::int64_t fewest_leaf_rows);

  double of(const Histogram& histogram, std::size_t position) const;

  std::optional<std::size_t> weight_channel;
  /// Sums and weights are divided by 2 to these powers, to fit 32 bits. The members below are in those units.
  int sum_shift = 0;
  int weight_shift = 0;
  /// The node's sum over its weight.
  float mean = 0;
  /// The most by which a side's sum, less its weight times the mean, can be off.
  float error = 0;
  float rows = 0;
  /// The least product of the rows on both sides.
  float least_row_product = 0;
  /// The node's weight, rounded down, and the least that a side can have.
  std::int32_t weight = 0;
  float least_weight = 0;
  /// Turns a squared contrast over the product of the sides' weights into a gain.
  double factor = 0;
};

}  // namespace wearcast::trees
