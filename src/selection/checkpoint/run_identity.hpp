#pragma once

#include <map>
#include <string>

#include "wearcast/table/table.hpp"

namespace wearcast {

/// Collective. JSON of all that a run's results depend on: its settings, and a digest of each column that is
/// the same on any ranks.
std::string identity_of(const Communicator& comm, const Table& table,
                        const std::map<std::string, std::string>& settings,
                        const std::string& ignored_column);

/// How two identities differ, in words. It is empty if they do not.
std::string difference_between(const std::string& saved, const std::string& present);

/// Whether the same settings and data gave other history terms or lives, as they can in another version.
bool is_computed_otherwise(const std::string& saved, const std::string& present);

}  // namespace wearcast
