#include <array>
#include <cstddef>
#include <stdexcept>

#include "faults.hpp"
#include "plant.hpp"
#include "reports.hpp"
#include "tool_runs.hpp"
#include "wearcast/core/random.hpp"
#include "wearcast/simulate/fleet.hpp"

namespace wearcast {
namespace {

constexpr double kNewFriction = 0.1;
constexpr double kWornFriction = 0.9;

struct ColumnDescription {
  const char* name;
  /// The standard deviation of its sensor's error.
  double noise = 0;
};

constexpr std::array<ColumnDescription, 15> kColumns{{{"voltage", 0.5},
                                                      {"current", 0.5},
                                                      {"contact_force"},
                                                      {"angular_velocity", 0.5},
                                                      {"linear_velocity", 0.002},
                                                      {"cutter_position", 0.001},
                                                      {"F1", 0.02},
                                                      {"F2", 0.005},
                                                      {"beta"},
                                                      {"usurage"},
                                                      {"machine"},
                                                      {"tool"},
                                                      {"time"},
                                                      {"rul"},
                                                      {"failed"}}};

/// The first columns.
constexpr std::size_t kSensors = 8;

/// In per cent, with the three stages of flank wear: quick running-in, a steady stretch, and a quick end.
double flank_wear(double life_used) { return 100 * life_used * (2 - life_used * (3 - 2 * life_used)); }

void append_run(Table& table, const MachineConstants& constants, const ToolRun& run, std::int64_t machine,
                std::int64_t tool) {
  const double rate = kSamplesPerSecond * run.oversampling;
  // Dividing gives the double nearest to the decimal, which prints as 0.3; multiplying by 0.1 does not.
  const auto seconds = [=](std::int64_t samples) { return static_cast<double>(samples) / rate; };
  // The machine stops for a tool change, so every run starts from rest.
  Plant plant(constants, rate);
  const std::int64_t last = run.rows - 1;
  for (std::int64_t sample = 0; sample <= last; ++sample) {
    const double life_used = run.life_used * (static_cast<double>(sample) / static_cast<double>(last));
    const double beta = kNewFriction + (kWornFriction - kNewFriction) * life_used;
    const Signals signals = plant.signals();
    const std::array<double, kColumns.size()> row{signals.voltage,
                                                  signals.current,
                                                  signals.contact,
                                                  signals.angular_velocity,
                                                  signals.linear_velocity,
                                                  signals.cutter_position,
                                                  signals.feed_force,
                                                  signals.cutting_force,
                                                  beta,
                                                  flank_wear(life_used),
                                                  static_cast<double>(machine),
                                                  static_cast<double>(tool),
                                                  seconds(sample),
                                                  seconds(last - sample),
                                                  run.failed() ? 1.0 : 0.0};
    for (std::size_t column = 0; column < row.size(); ++column) {
      table.columns[column].values.push_back(row[column]);
    }
    plant.advance(beta);
  }
}

void add_sensor_noise(Table& table, const Random& random, std::int64_t machine, double multiplier) {
  for (std::size_t column = 0; column < kColumns.size(); ++column) {
    const double deviation = multiplier * kColumns[column].noise;
    if (deviation == 0) continue;
    const std::uint64_t stream = (static_cast<std::uint64_t>(machine) << 32) | column;
    Buffer<double>& values = table.columns[column].values;
    for (std::size_t row = 0; row < values.size(); ++row)
      values[row] += deviation * random.normal(stream, row);
  }
}

}  // namespace

Table simulate_machine(const FleetSettings& fleet, std::int64_t machine) {
  if (machine < 1) throw std::logic_error("machines are counted from 1");
  const std::vector<ToolRun> runs = plan_tool_runs(fleet, machine);
  const auto seed = static_cast<std::uint32_t>(fleet.seed);

  Table table{.share = Share::of(fleet.rows, 0, 1)};
  for (const ColumnDescription& column : kColumns) {
    table.columns.push_back({.name = column.name});
    table.columns.back().values.reserve(table.share.rows);
  }
  const MachineConstants constants = machine_constants(seed, machine);
  std::int64_t tool = 0;
  for (const ToolRun& run : runs) append_run(table, constants, run, machine, ++tool);
  add_sensor_noise(table, Random(seed, Purpose::sensor_noise), machine, fleet.noise);
  if (fleet.faults != "none") inject_faults(fleet, table);
  if (fleet.report_every == 0) return table;
  std::vector<double> thresholds;
  for (const ColumnDescription& sensor : std::span(kColumns).first(kSensors))
    thresholds.push_back(fleet.report_delta * sensor.noise);
  return log_of_reports(table, thresholds, fleet.report_every);
}

}  // namespace wearcast
