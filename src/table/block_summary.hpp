#pragma once

#include <span>

namespace wearcast {

struct BlockSummary {
  /// Missing if any value was, and the other members then mean nothing.
  double total;
  double least;
  double most;
  /// The mean, up to rounding.
  double centre;
  /// The sums of the distances from the centre, which is 0 but for rounding, and of their squares.
  double residual;
  double squares;
};

/// Takes 1 to `kBlockRows` values, and sums in `lane_sum`'s order, with the CPU's widest vectors.
BlockSummary summarize_block(std::span<const double> values);

}  // namespace wearcast
