// How model files and the records of extracted tables hold a `SavedReading`.
#pragma once

#include "wearcast/core/json.hpp"
#include "wearcast/io/saved_reading.hpp"

namespace wearcast {

/// Adds its members to an object.
void add_reading(const SavedReading& reading, Json& owner);
/// Leaves the columns and levels empty. Throws an input error, or the JSON library's, at a wrong value.
SavedReading read_reading(const Json& owner);

}  // namespace wearcast
