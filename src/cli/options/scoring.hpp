// The options of the commands that apply a model.
#pragma once

#include "command.hpp"
#include "wearcast/api/predict.hpp"

namespace wearcast::cli {

OptionGroup role_options();
ScoringRoles roles_wanted(const Arguments& arguments);

Option unusual_inputs_option();
OptionGroup extra_options();
PredictOptions prediction_wanted(const Arguments& arguments);

OptionGroup threshold_options();
/// Collective. The model, with any thresholds of the command line in place of its own.
Pipeline load_for_scoring(const Communicator& world, const Arguments& arguments);

Option measured_option();
Option measure_every_option();
std::optional<std::int64_t> measure_every_wanted(const Arguments& arguments);

}  // namespace wearcast::cli
