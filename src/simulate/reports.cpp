#include "reports.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "faults.hpp"

namespace wearcast {

Table log_of_reports(const Table& table, std::span<const double> thresholds, double period) {
  struct Sensor {
    const Column* column;
    double threshold;
    double reported = 0;
  };
  std::vector<Sensor> sensors;
  for (const double threshold : thresholds) sensors.push_back({&table.columns[sensors.size()], threshold});
  if (const Column* label = table.find(kFaultLabel)) sensors.push_back({label, 0});
  std::ranges::sort(sensors, {}, [](const Sensor& sensor) { return sensor.column->name; });

  const Column& machines = table.column("machine");
  const Column& tools = table.column("tool");
  const Column& times = table.column("time");
  Table log{.columns = {{"machine"}, {"tool"}, {"time"}, {.name = "name", .is_text = true}, {"value"}}};
  for (const Sensor& sensor : sensors) log.columns[3].levels.push_back(sensor.column->name);
  // 0.3 is three periods of 0.1, although the doubles do not say so.
  const auto ticks_until = [&](std::size_t row) { return std::floor(times.values[row] / period + 1e-9); };
  for (std::size_t row = 0; row < table.share.rows; ++row) {
    const bool is_clocked = times.values[row] == 0 || ticks_until(row) > ticks_until(row - 1);
    for (std::size_t k = 0; k < sensors.size(); ++k) {
      const double value = sensors[k].column->values[row];
      if (!is_clocked && std::abs(value - sensors[k].reported) <= sensors[k].threshold) continue;
      sensors[k].reported = value;
      const std::array line{machines.values[row], tools.values[row], times.values[row],
                            static_cast<double>(k), value};
      for (std::size_t cell = 0; cell < line.size(); ++cell) log.columns[cell].values.push_back(line[cell]);
    }
  }
  log.share = Share::of(std::ssize(log.columns[0].values), 0, 1);
  return log;
}

}  // namespace wearcast
