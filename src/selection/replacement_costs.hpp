#pragma once

#include "wearcast/dataset/split.hpp"
#include "wearcast/pipeline/pipeline.hpp"

namespace wearcast {

/// Collective. Throws an input error unless the settings' costs can be worked out on this data.
void check_cost_settings(const Communicator& comm, const Dataset& data, const LabelSettings& settings);

/// Collective. `predictions` are out of the folds of `split`, which has no test set.
ReplacementPlan plan_replacement(const Communicator& comm, const Dataset& data, const Split& split,
                                 std::span<const double> predictions, const LabelSettings& settings);

}  // namespace wearcast
