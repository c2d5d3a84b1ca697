#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "wearcast/core/settings.hpp"
#include "wearcast/table/table.hpp"

namespace wearcast {

/// What to simulate. `bind` gives each member's meaning and bounds.
struct FleetSettings {
  std::int64_t rows = 100'000;
  std::int64_t machines = 5;
  std::int64_t tools = 4;
  double retire_fraction = 0;
  double noise = 1;
  /// The seconds between a sensor's clocked reports, or 0 for a table with every reading.
  double report_every = 0;
  double report_delta = 3;
  std::string faults = "none";
  double speed_factor = 1.1;
  /// The files' extension.
  std::string format = "h5";
  std::int64_t seed = 1;

  void bind(const ParameterBinder& bind);
};

/// All rows of one machine, counted from 1.
Table simulate_machine(const FleetSettings& fleet, std::int64_t machine);

/// Collective. Ranks share out the machines and write a file for each. Returns the files, in order.
/// A folder that already holds a fleet's files is refused, unless `replace` is set.
std::vector<std::filesystem::path> write_fleet(const Communicator& comm, const FleetSettings& fleet,
                                               const std::filesystem::path& folder, bool replace);

}  // namespace wearcast
