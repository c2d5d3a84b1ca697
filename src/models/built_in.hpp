#pragma once

// What the folders of the built-in models give to the rest of this part.

#include "wearcast/models/registry.hpp"
#include "wearcast/models/weibull_lives.hpp"

namespace wearcast {

Family linear_family();
Family glm_family();
Family logistic_family();
Family aft_family();
Family tree_family();
Family forest_family();
Family extra_trees_family();
Family boosting_family();
Family kernel_family();
Family blend_family();
std::vector<Family> network_families(bool forecasts);
/// Those that are no networks.
std::vector<Family> forecaster_families();
Family default_detector_family();
Family detector_of(const Family& forecaster);

/// What a rank holds for a design with windows, and while making it.
inline double window_bytes(const DataShape& shape) {
  return shape.rows_per_rank * (8 * (shape.indicators + shape.signals) + 160);
}

/// "the tools 3, 7", from a description that has the key "early_stopping".
std::string held_out_text(const Json& description);

// Both fit a small AFT model to the `sample` on this rank alone.
LifeModel fit_linear_lives(const Examples& sample);
LifeModel fit_boosted_lives(const Examples& sample);

}  // namespace wearcast
