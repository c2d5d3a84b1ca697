#pragma once

#include <string>

#include "wearcast/dataset/json.hpp"
#include "wearcast/pipeline/pipeline.hpp"

namespace wearcast {

Json json_of(const Parameters& parameters);
/// A list of their texts.
Json json_of(const Warnings& warnings);
/// The bounds of the predictions, and any age up to which the data supports them.
Json limits_json(const Pipeline& pipeline);

/// What `inspect` shows, with coefficients in the data's own units.
Json describe(const Pipeline& pipeline);

/// Adds what the model's `save` or `describe` wrote. Throws if that takes a key of the library's.
void add_model_keys(const Pipeline& pipeline, Json own, Json& json);

}  // namespace wearcast
