#pragma once

#include <functional>
#include <optional>
#include <string>

#include "wearcast/core/warning.hpp"
#include "wearcast/report/report.hpp"
#include "wearcast/selection/checkpoint.hpp"

namespace wearcast {

/// Where a call runs, and who hears from it. Every function that takes one is collective, and throws an
/// `Error` on all ranks at once. Any callback may be empty.
struct Context {
  /// The default needs no MPI.
  Communicator comm = Communicator::self();
  /// Called on rank 0.
  WarningHandler warn;
  /// Called on rank 0 with sentences on what was read and what will be done.
  std::function<void(const std::string&)> log;
  /// Called on rank 0 with the share of the fitting that is done. The last call gives 1.
  std::function<void(double)> progress;
  /// Called on all ranks with the name of each phase that ends: read, fit, study, score, predict or measure.
  std::function<void(const std::string&)> end_phase;

  /// Lets `train` and `tune` stop and resume. Empty `settings` are filled in from the options.
  std::optional<CheckpointOptions> checkpoint;
  /// Whether to install handlers that save the checkpoint and stop on SIGTERM and SIGINT.
  bool catch_signals = false;
  /// The `command` and `configuration` that a report gives for repeating the run.
  Provenance provenance;
};

/// Runs `work`. After an input error it removes the checkpoint, since resuming would end in the same error.
void discard_if_refused(Checkpoint& checkpoint, const std::function<void()>& work);

/// Declares the values that an option takes, for callers that parse them from text: resample, train-ratio,
/// test-fraction, folds, memory-budget or quantiles. The words of per-group, split-by and task are in the
/// order of their enumerators.
const Parameter& declared_option(std::string_view name);

}  // namespace wearcast
