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
Family boosting_family();

// Both fit a small AFT model to the `sample` on this rank alone.
LifeModel fit_linear_lives(const Examples& sample);
LifeModel fit_boosted_lives(const Examples& sample);

}  // namespace wearcast
