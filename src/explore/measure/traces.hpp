#pragma once

#include "measure/sorted_rows.hpp"
#include "wearcast/explore/timing.hpp"

namespace wearcast {

/// Collective. Sets the timing's `times`, `traced_times` and `traces`, given its `window`. `times` are in the
/// order of `sorted`.
void add_traces(const SortedRows& sorted, std::span<const double> times, std::size_t bins,
                std::span<const std::size_t> traced_tools, std::span<const Signal> signals, Timing& timing);

}  // namespace wearcast
