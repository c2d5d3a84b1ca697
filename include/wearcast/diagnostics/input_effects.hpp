#pragma once

#include "wearcast/pipeline/pipeline.hpp"

namespace wearcast {

/// What an input column adds to the predictions of a sample of rows.
struct InputEffect {
  std::string name;
  /// A higher one means a higher prediction, whatever the link.
  std::vector<double> contributions;
  /// The numeric features of this input alone, in the data's units.
  std::vector<Column> features;
};

/// Collective, and the same on all ranks. It is empty for a model that cannot be explained, or a forecaster.
std::vector<InputEffect> input_effects(const Communicator& comm, const Pipeline& pipeline, const Table& table,
                                       const RowMask& rows);

}  // namespace wearcast
