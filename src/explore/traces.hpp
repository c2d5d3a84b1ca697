#pragma once

#include "lineup.hpp"
#include "wearcast/explore/timing.hpp"

namespace wearcast {

/// Collective. Sets the timing's `times`, `traced_times` and `traces`, given its `window`. `times` are those
/// of the lineup's rows.
void add_traces(const Lineup& lineup, std::span<const double> times, std::size_t bins,
                std::span<const std::size_t> traced_tools, std::span<const Signal> signals, Timing& timing);

}  // namespace wearcast
