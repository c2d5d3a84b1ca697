#include "tool_runs.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>

#include "wearcast/core/error.hpp"
#include "wearcast/core/names.hpp"
#include "wearcast/core/random.hpp"

namespace wearcast {
namespace {

// One row for the new tool and one for its end.
constexpr std::int64_t kFewestRows = 2;

// Lives are uniform between these multiples of their mean.
constexpr double kShortestLife = 0.6;
constexpr double kLongestLife = 1.4;

/// Every tool is due to be retired at a uniform moment in [0, window], drawn without regard to its life, as
/// survival models assume. This is the window, in mean lives, for which `fraction` of them get there.
double retirement_window(double fraction) {
  if (fraction == 0) return std::numeric_limits<double>::infinity();
  // The share retired is E[min(life, window)] / window.
  if (fraction * kLongestLife <= 1) return 1 / fraction;
  // For a window that ends among the lives, that is a quadratic equation.
  const double middle = kShortestLife + (1 - fraction) * (kLongestLife - kShortestLife);
  return middle + std::sqrt((middle - kShortestLife) * (middle + kShortestLife));
}

}  // namespace

void check_rows_per_tool(const FleetSettings& fleet) {
  const std::int64_t needed = kFewestRows * fleet.tools;
  if (fleet.rows >= needed) return;
  throw input_error("[[rows {}]] is too few for {}: each needs {}. Raise [[rows]] to {} or lower [[tools]].",
                    fleet.rows, counted(fleet.tools, "tool"), counted(kFewestRows, "row"), needed);
}

std::vector<ToolRun> plan_tool_runs(const FleetSettings& fleet, std::int64_t machine) {
  check_rows_per_tool(fleet);
  const auto seed = static_cast<std::uint32_t>(fleet.seed);
  const auto stream = static_cast<std::uint64_t>(machine);
  const Random wear(seed, Purpose::tool_wear);
  const Random retirement(seed, Purpose::retirement);
  const double window = retirement_window(fleet.retire_fraction);

  std::vector<ToolRun> runs(static_cast<std::size_t>(fleet.tools));
  std::vector<double> ends(runs.size());
  double clock = 0;
  double lives = 0;
  for (std::size_t tool = 0; tool < runs.size(); ++tool) {
    const double life = kShortestLife + (kLongestLife - kShortestLife) * wear.uniform(stream, tool);
    const double in_service = std::min(life, window * retirement.uniform(stream, tool));
    runs[tool].life_used = in_service / life;
    clock += in_service;
    lives += life;
    ends[tool] = clock;
  }

  // Rounding the ends rather than the lengths keeps the total exact and favours no tool.
  const auto spare_rows = static_cast<double>(fleet.rows - kFewestRows * std::ssize(runs));
  std::int64_t given = 0;
  for (std::size_t tool = 0; tool < runs.size(); ++tool) {
    const std::int64_t end = std::llround(spare_rows * (ends[tool] / clock));
    runs[tool].rows = kFewestRows + end - given;
    runs[tool].oversampling = lives / clock;
    given = end;
  }
  return runs;
}

}  // namespace wearcast
