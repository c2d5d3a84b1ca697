#pragma once

#include <span>
#include <vector>

#include "trees/training_set.hpp"

namespace wearcast::trees {

/// Exact weighted quantiles of the values in each of some groups of rows. It keeps its memory between calls.
class LeafQuantiles {
 public:
  /// It refers to its arguments.
  LeafQuantiles(const Communicator& comm, const MaskedRows& rows) : comm_(comm), rows_(rows) {}

  /// Collective. By group, the value that has the share `probability` of the weight at or below it, or the
  /// middle of two that do. It is 0 in a group without rows. If `groups` is empty, all rows are in the first.
  /// Given `drawn`, only those rows count.
  std::vector<double> find(std::span<const double> values, std::span<const std::int32_t> groups,
                           std::size_t group_count, const std::uint8_t* drawn, double probability);

 private:
  void sort_by_weight(std::size_t first, std::size_t end);

  const Communicator& comm_;
  const MaskedRows& rows_;
  /// The values, group by group and in ascending order.
  Buffer<double> sorted_;
  /// With weights, their running total along each group of `sorted_`.
  Buffer<std::int64_t> weights_;
};

}  // namespace wearcast::trees
