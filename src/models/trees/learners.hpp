#pragma once

// All of these are collective, and take settled settings.

#include "trees/ensemble.hpp"
#include "trees/settings.hpp"

namespace wearcast {

Ensemble fit_tree(const Communicator& comm, const Examples& examples, const SingleTreeSettings& settings);
Ensemble fit_forest(const Communicator& comm, const Examples& examples, const ForestSettings& settings,
                    const FitOptions& options = {});
/// Stops early if the options have `held_out` rows.
Ensemble fit_boosting(const Communicator& comm, const Examples& examples, const BoostingSettings& settings,
                      const FitOptions& options = {});

}  // namespace wearcast
