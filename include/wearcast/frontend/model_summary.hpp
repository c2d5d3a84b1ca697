// A fitted model as text for people.
#pragma once

#include "wearcast/pipeline/json.hpp"

namespace wearcast::frontend {

/// `description` is from `describe`. Lists at most `most_terms` coefficients or importances.
std::string model_summary(const Pipeline& pipeline, const Json& description, std::size_t most_terms);

}  // namespace wearcast::frontend
