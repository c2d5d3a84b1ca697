#pragma once

#include <cstdint>
#include <filesystem>
#include <vector>

#include "wearcast/core/parameters.hpp"
#include "wearcast/table/table.hpp"

namespace wearcast {

/// rows, machines, tools, retire-fraction, noise, format and seed.
const std::vector<Parameter>& fleet_parameters();

/// All rows of one machine, counted from 1.
Table simulate_machine(const Parameters& fleet, std::int64_t machine);

/// Collective. Ranks share out the machines and write a file for each. Returns the files, in order.
/// A folder that already holds a fleet's files is refused, unless `replace` is set.
std::vector<std::filesystem::path> write_fleet(const Communicator& comm, const Parameters& fleet,
                                               const std::filesystem::path& folder, bool replace);

}  // namespace wearcast
