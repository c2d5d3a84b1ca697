#pragma once

#include <cstdint>
#include <vector>

#include "wearcast/simulate/fleet.hpp"

namespace wearcast {

/// One tool, from when it is mounted until it comes off.
struct ToolRun {
  std::int64_t rows = 0;
  /// The share of its life that is used up on its last row.
  double life_used = 1;
  /// How many times as often as usual the machine is read, so that shortened runs still fill its rows.
  double oversampling = 1;

  bool failed() const { return life_used == 1; }
};

/// Throws an input error if the fleet's rows are too few for its tools.
void check_rows_per_tool(const FleetSettings& fleet);

/// A machine's tools in order. Their rows add up to the fleet's `rows`.
std::vector<ToolRun> plan_tool_runs(const FleetSettings& fleet, std::int64_t machine);

}  // namespace wearcast
