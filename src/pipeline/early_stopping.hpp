#pragma once

#include <string>
#include <vector>

#include "wearcast/pipeline/pipeline.hpp"

namespace wearcast {

/// The rows that early stopping watches.
struct HeldOut {
  RowMask rows;
  /// The names of their tools or files.
  std::vector<std::string> names;
  /// Set if they are not whole tools.
  std::optional<Warning> warning;
};

/// Collective. Takes a seeded share of the tools out of `training`. Without tools it takes files, and from a
/// single one the last rows, of each class if there are classes.
HeldOut hold_out(const Communicator& comm, const Dataset& data, const EarlyStopping& settings,
                 RowMask& training);

}  // namespace wearcast
