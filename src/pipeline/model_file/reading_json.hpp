#pragma once

// The part of a model file that says how the training files were read.

#include "wearcast/io/reading_json.hpp"
#include "wearcast/pipeline/json.hpp"

namespace wearcast::model_parts {

/// The pipeline must have its features and classes already.
SavedReading read_reading(const Json& model, const Pipeline& pipeline);

}  // namespace wearcast::model_parts
