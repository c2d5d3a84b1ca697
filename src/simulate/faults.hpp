#pragma once

#include "wearcast/simulate/fleet.hpp"

namespace wearcast {

inline constexpr const char* kFaultLabel = "anomaly";

/// Puts the two faults of Fono et al. (2021) into a machine's readings, and adds their label as the last
/// column.
void inject_faults(const FleetSettings& fleet, Table& table);

}  // namespace wearcast
