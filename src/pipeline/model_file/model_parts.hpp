#pragma once

// Reads the parts of a model file. Each function throws an input error, or the JSON library's, at anything
// that scoring could not rely on.

#include <optional>

#include "wearcast/core/error.hpp"
#include "wearcast/pipeline/json.hpp"

namespace wearcast::model_parts {

using namespace saved;
using Texts = std::vector<std::string>;

Variable read_variable(const Json& json);
FeatureMap read_features(const Json& json, const Candidate& candidate);
/// From the members "least" and "most", which are null where there is no bound.
LabelBounds read_bounds(const Json& json);
Interval read_interval(const Json& json, double level);
}  // namespace wearcast::model_parts
