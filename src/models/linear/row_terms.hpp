#pragma once

#include <array>
#include <functional>
#include <span>

#include "wearcast/table/share.hpp"

namespace wearcast::linear {

/// A block of rows under one linear predictor.
struct alignas(64) RowTerms {
  /// Each row's combination of the columns. A loss may change it.
  std::array<double, kBlockRows> combination;
  /// The loss, and its derivatives by the combination. The second is never negative, and may be the expected
  /// one.
  std::array<double, kBlockRows> values;
  std::array<double, kBlockRows> slopes;
  std::array<double, kBlockRows> curvatures;
};

/// Fills in the terms of some rows, before any weights. With several predictors, the first gets the values.
/// Rows that are masked out may get anything.
using RowLoss = std::function<void(RowRange rows, std::span<RowTerms> predictors)>;

}  // namespace wearcast::linear
