#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "wearcast/table/statistics.hpp"

namespace wearcast {

/// This rank's weight of the values up to `value`, in the set that `question` is about.
using WeightUpTo = std::function<std::int64_t(std::size_t question, double value)>;

/// For each question, the smallest value up to which all ranks together have the `wanted` weight, which is
/// positive. The ranks settle its bits from the highest down, so they exchange counts and never values.
std::vector<double> find_by_weight(const Communicator& comm, std::span<const std::int64_t> wanted,
                                   const WeightUpTo& weight_up_to);

/// Exact, and interpolated as by default in R and NumPy, of the masked rows that are not missing. Missing if
/// there are none.
std::vector<double> quantiles(const Communicator& comm, const BlockReader& column, const RowMask& mask,
                              std::span<const double> probabilities);

/// None is missing.
void sort_values(std::span<double> values);

}  // namespace wearcast
