#pragma once

// The part of a model file that says how the training files were read.

#include "wearcast/io/reading_json.hpp"
#include "wearcast/pipeline/json.hpp"

namespace wearcast::model_parts {

SavedReading read_model_reading(const Json& model);

}  // namespace wearcast::model_parts
