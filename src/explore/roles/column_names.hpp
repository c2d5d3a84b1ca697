#pragma once

#include <string>

#include "wearcast/dataset/name_words.hpp"
#include "wearcast/dataset/problem.hpp"

namespace wearcast {

/// Whether the column is part of the group, or is the order, the event or the weight.
bool has_role(const Roles& roles, const std::string& column);

}  // namespace wearcast
