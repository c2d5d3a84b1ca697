#pragma once

#include <span>
#include <vector>

#include "trees/training_set.hpp"

namespace wearcast {

/// Exact weighted quantiles of the values in each of some groups of rows. It keeps its memory between calls.
class LeafQuantiles {
 public:
  /// It refers to its arguments.
  LeafQuantiles(const Communicator& comm, const KeptRows& rows) : comm_(comm), rows_(rows) {}

  /// Collective. By group, the value that has this share of the weight at or below it, or the middle of two
  /// that do. It is 0 in a group without rows. If `groups` is empty, all rows are in the first. Given
  /// `drawn`, only those rows count.
  std::vector<double> find(std::span<const double> values, std::span<const std::int32_t> groups,
                           std::size_t group_count, const std::uint8_t* drawn, double probability);

 private:
  void sort_by_weight(std::size_t first, std::size_t end);

  const Communicator& comm_;
  const KeptRows& rows_;
  /// Group by group, in ascending order.
  Buffer<double> sorted_;
  /// With weights, those of the group's values up to each of these.
  Buffer<std::int64_t> weights_;
};

}  // namespace wearcast
