#pragma once

#include <string>

#include "wearcast/core/json.hpp"
#include "wearcast/pipeline/pipeline.hpp"

namespace wearcast {

Json json_of(const Parameters& parameters);
/// A list of their texts.
Json json_of(const Warnings& warnings);
Json json_of(const RowCounts& counts);
/// The formula, the label and its classes, the roles, the filter, and what `.` took and left out.
Json json_of(const Problem& problem);

/// The bounds of the predictions, and any age up to which the data supports them.
Json limits_json(const Pipeline& pipeline);

/// What `inspect` shows, with coefficients in the data's own units.
Json describe(const Pipeline& pipeline);

}  // namespace wearcast
