// What makes `train` and `tune` batch jobs: sizing them, and saving, stopping and resuming their work.
#pragma once

#include "command.hpp"
#include "wearcast/parallel/job.hpp"
#include "wearcast/selection/checkpoint.hpp"
#include "wearcast/selection/sizing.hpp"

namespace wearcast::cli {

OptionGroup job_options();

/// Collective. Nothing if checkpoints are off.
std::optional<CheckpointOptions> checkpoint_options(const Communicator& world, const Arguments& arguments);
/// Collective. Says what it found.
Checkpoint open_checkpoint(const Communicator& world, const Table& table,
                           const std::optional<CheckpointOptions>& options);

/// Collective. Runs `work`, and discards the checkpoint if that ends in an input error, since resuming would
/// end in the same.
void discard_if_refused(Checkpoint& checkpoint, const std::function<void()>& work);

/// Collective. Throws an error if the work cannot fit the memory, and otherwise returns the limit. With
/// `--dry-run`, it prints the plan and returns nothing.
std::optional<MemoryLimit> plan_run(const Communicator& world, const Arguments& arguments, Workload work);

}  // namespace wearcast::cli
