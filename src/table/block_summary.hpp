#pragma once

#include <span>

namespace wearcast {

struct BlockSummary {
  /// If it is missing, so was a value, and the rest means nothing.
  double total;
  double least;
  double most;
  /// About the mean.
  double centre;
  /// The sums of the distances from the centre, which is 0 but for rounding, and of their squares.
  double rest;
  double squares;
};

/// Of one to `kBlockRows` values. It sums in `lane_sum`'s order, with the CPU's widest vectors.
BlockSummary summarize_block(std::span<const double> values);

}  // namespace wearcast
