// The options of the commands that apply a model.
#pragma once

#include "wearcast/api/evaluate.hpp"
#include "wearcast/api/explain.hpp"
#include "wearcast/api/predict.hpp"
#include "wearcast/frontend/options.hpp"

namespace wearcast::frontend {

OptionGroup role_options();
ScoringRoles roles_wanted(const Arguments& arguments);

Option unusual_inputs_option();
OptionGroup extra_options();
PredictOptions prediction_wanted(const Arguments& arguments);

OptionGroup threshold_options();
/// The model, with any thresholds of the options in place of its own.
Pipeline changed_as_wanted(Pipeline model, const Arguments& arguments);

Option measured_option();
Option measure_every_option();
std::optional<std::int64_t> measure_every_wanted(const Arguments& arguments);

// All options of each command, but for its output.

std::vector<OptionGroup> predict_options();
std::vector<OptionGroup> evaluate_options();
EvaluateOptions evaluate_wanted(const Arguments& arguments);
std::vector<OptionGroup> explain_options();
ExplainOptions explain_wanted(const Arguments& arguments, PredictOptions scoring);

}  // namespace wearcast::frontend
