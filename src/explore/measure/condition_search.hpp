#pragma once

#include "wearcast/explore/exploration.hpp"

namespace wearcast {

/// Collective. The columns that seem to set an operating point: they explain the jumps of many signals from
/// row to row, and adjusting for them uncovers a trend over the tools' lives. `found` has its timing, and
/// `order`, if not null, has no gaps.
std::vector<std::string> find_conditions(const Communicator& comm, const Table& table, const Column& tools,
                                         const Column* order, const Exploration& found);

}  // namespace wearcast
