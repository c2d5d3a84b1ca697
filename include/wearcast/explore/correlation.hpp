#pragma once

#include <span>
#include <vector>

#include "wearcast/explore/summary.hpp"
#include "wearcast/table/statistics.hpp"

namespace wearcast {

/// A column of numbers that varies.
struct Signal {
  std::span<const double> values;
  const ColumnSummary* summary = nullptr;
};

/// Collective. Pearson's correlation of each of the first `leading` signals with every signal, on the rows
/// where both have a value. It is missing if either is constant there.
std::vector<std::vector<double>> correlations(const Communicator& comm, std::span<const Signal> signals,
                                              std::size_t leading);

/// The variables that are linear combinations of earlier ones, by their correlations.
std::vector<std::size_t> dependent_variables(const std::vector<std::vector<double>>& correlations);

}  // namespace wearcast
