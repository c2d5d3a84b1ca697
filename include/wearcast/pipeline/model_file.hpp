#pragma once

#include <filesystem>
#include <string>

#include "wearcast/pipeline/pipeline.hpp"

namespace wearcast {

inline constexpr int kModelFormatVersion = 1;

std::string model_text(const Pipeline& pipeline);

/// Checks all that scoring relies on. Throws an input error that names `source` and what is wrong.
Pipeline parse_model(const std::string& text, const std::string& source);

/// Collective. `path` is a model file, or a run's folder.
Pipeline load_model(const Communicator& comm, std::filesystem::path path);

}  // namespace wearcast
