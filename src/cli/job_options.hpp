// The options that make `train` and `tune` batch jobs.
#pragma once

#include "command.hpp"
#include "wearcast/selection/checkpoint.hpp"

namespace wearcast::cli {

OptionGroup job_options();

/// Collective. Nothing if checkpoints are off.
std::optional<CheckpointOptions> checkpoint_wanted(const Communicator& world, const Arguments& arguments);

}  // namespace wearcast::cli
