#pragma once

#include "trees/ensemble.hpp"

namespace wearcast {

/// Adds its keys to the object of a model file.
void write_ensemble(const Ensemble& ensemble, Json& json);

/// Reads those keys, for a fit of at most `most_rounds`. `life_distribution` is set if it models lives.
Ensemble read_ensemble(const Json& json, const ModelContext& context, std::size_t most_rounds,
                       std::optional<Distribution> life_distribution = {});

}  // namespace wearcast
