#pragma once

#include <memory>
#include <string>

#include "trees/ensemble.hpp"
#include "trees/settings.hpp"

namespace wearcast {

/// What a model tells of how its ensemble was fitted.
struct FitFacts {
  TreeSettings settings;
  bool is_single_tree = false;
  /// The name of the error that early stopping watches.
  std::string held_out_metric;
};

std::unique_ptr<Model> ensemble_model(Ensemble ensemble, FitFacts facts);

}  // namespace wearcast
