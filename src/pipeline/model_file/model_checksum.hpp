#pragma once

#include <string>

#include "wearcast/pipeline/json.hpp"

namespace wearcast {

/// A checksum of a model file's values, without its own "checksum". Spaces, line ends, the order of keys and
/// the spelling of numbers do not count, so the file may pass through other programs.
std::string model_checksum(const Json& model);

}  // namespace wearcast
