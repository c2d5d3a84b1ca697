#pragma once

#include <filesystem>
#include <string>

#include "wearcast/pipeline/pipeline.hpp"

namespace wearcast {

inline constexpr int kModelFormatVersion = 2;

inline constexpr std::size_t kMostModelBytes = (std::size_t{1} << 31) - 1;

/// Throws an input error if it has more than `most_bytes`, since it could not be loaded.
std::string model_text(const Pipeline& pipeline, std::size_t most_bytes = kMostModelBytes);

/// Checks all that scoring relies on. Throws an input error that names `source` and what is wrong.
Pipeline parse_model(const std::string& text, const std::string& source);

/// Fills the `columns` and `levels` of the model's `SavedReading` from its features and classes.
void list_model_inputs(Pipeline& pipeline);

/// Collective. `path` is a model file, or a run's folder.
Pipeline load_model(const Communicator& comm, std::filesystem::path path);

}  // namespace wearcast
