#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "wearcast/table/statistics.hpp"

namespace wearcast {

/// This rank's total weight of the values up to `value`, in the data of one query.
using WeightUpTo = std::function<std::int64_t(std::size_t query, double value)>;

/// Collective. For each query, the smallest value at which the cumulative weight reaches `wanted` (> 0).
/// The ranks find its bits from the highest down, so they exchange counts and never values.
std::vector<double> find_by_weight(const Communicator& comm, std::span<const std::int64_t> wanted,
                                   const WeightUpTo& weight_up_to);

/// The two order statistics around a quantile, and its position between them. An empty set has missing ones.
struct QuantileBracket {
  double lower;
  double upper;
  double fraction;
  /// The size of the set on all ranks.
  std::int64_t count;
};

/// Collective. By set, then by probability. Each set holds this rank's values, sorted and without gaps.
std::vector<QuantileBracket> bracket_quantiles(const Communicator& comm,
                                               std::span<const std::vector<double>> sets,
                                               std::span<const double> probabilities);

/// Collective. Exact quantiles of the masked rows that are not missing, interpolated as in R and NumPy.
std::vector<double> quantiles(const Communicator& comm, const BlockReader& column, const RowMask& mask,
                              std::span<const double> probabilities);

/// A vectorised sort. No value may be missing.
void sort_values(std::span<double> values);

}  // namespace wearcast
