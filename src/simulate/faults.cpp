#include "faults.hpp"

#include <algorithm>
#include <cmath>

#include "plant.hpp"

namespace wearcast {

void inject_faults(const FleetSettings& fleet, Table& table) {
  // In seconds of every second cutting cycle, while the machine cuts calmly.
  constexpr double kFaultStart = kCycleSeconds + 30;
  constexpr double kFaultEnd = kFaultStart + 30;
  const auto values_of = [&](const char* name) -> Buffer<double>& {
    return std::ranges::find(table.columns, name, &Column::name)->values;
  };
  const Buffer<double>& times = values_of("time");
  Buffer<double>& speeds = values_of("angular_velocity");
  Buffer<double>& currents = values_of("current");
  Buffer<double> labels(times.size(), 0.0);
  for (std::size_t row = 0; row < times.size(); ++row) {
    const double in_two_cycles = std::fmod(times[row], 2 * kCycleSeconds);
    if (in_two_cycles < kFaultStart || in_two_cycles >= kFaultEnd) continue;
    labels[row] = 1;
    const bool is_first_of_two = std::fmod(times[row], 4 * kCycleSeconds) < 2 * kCycleSeconds;
    if (fleet.faults == "speed" || (fleet.faults == "both" && is_first_of_two)) {
      speeds[row] *= fleet.speed_factor;
    } else {
      currents[row] = currents[row - 1];
    }
  }
  table.columns.push_back({kFaultLabel, std::move(labels)});
}

}  // namespace wearcast
