// The options of `train` and `tune`, but for their output.
#pragma once

#include "wearcast/api/tune.hpp"
#include "wearcast/frontend/options.hpp"

namespace wearcast::frontend {

std::vector<OptionGroup> train_options();
TrainOptions train_wanted(const Context& context, const Arguments& arguments);

std::vector<OptionGroup> tune_options();
Option save_predictions_option();
TuneOptions tune_wanted(const Context& context, const Arguments& arguments);
/// A detector has no score to rank by, so `tune` only trains it if there is nothing to compare.
bool is_one_detector(const Arguments& arguments);

}  // namespace wearcast::frontend
