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
/// single one the last rows, of each class if there are classes. Where early stopping `is_default`, it finds
/// a choice that leaves every class and some failure in training, rather than refuse the data.
HeldOut hold_out(const Communicator& comm, const Dataset& data, const EarlyStopping& settings,
                 bool is_default, RowMask& training);

}  // namespace wearcast
