#pragma once

#include <span>

#include "linear/columns.hpp"
#include "wearcast/core/buffer.hpp"

namespace wearcast::linear {

/// The rows that a mean is taken over.
struct WeightedRows {
  const RowMask& mask;
  /// Of all ranks' rows.
  double total_weight = 0;
  /// Finite on every row. If empty, each is 1.
  std::span<const float> weights;
};

/// The mean product of each pair of columns, in the upper triangle of a square matrix stored by rows.
/// Collective. If `divisor` holds such a triangle, each row of the data is first multiplied by its inverse.
Buffer<double> gram_matrix(const Columns& columns, const WeightedRows& rows,
                           std::span<const double> divisor = {});

}  // namespace wearcast::linear
