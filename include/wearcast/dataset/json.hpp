#pragma once

#include "wearcast/core/json.hpp"
#include "wearcast/dataset/labels.hpp"

namespace wearcast {

/// Null for an empty name.
Json name_or_null(const std::string& name);

Json json_of(const RowCounts& counts);
/// The formula, the label and its classes, the roles, the filter, and what `.` took and left out.
Json json_of(const Problem& problem);

}  // namespace wearcast
