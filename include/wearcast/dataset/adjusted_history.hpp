#pragma once

// With operating conditions, the features' history terms depend on a fitted adjustment. So each fit that
// holds rows out computes them again, with an adjustment from its own training rows.

#include <optional>

#include "wearcast/dataset/labels.hpp"

namespace wearcast {

/// Collective. Completes `prepare_training_rows` for a problem with conditions: it fits the adjustment for a
/// fit on all rows, and adds the features' history terms.
Warnings adjust_training_rows(const Communicator& comm, const Labels& labels, Problem& problem, Table& table);

/// Collective. The adjustment for a fit on the `training` rows, or a default one without conditions. It also
/// uses the unlabelled rows of the tools that are wholly in training.
ConditionAdjustment fit_adjustment(const Communicator& comm, const Dataset& data, const RowMask& training);

/// The data as a fit with another adjustment sees it. It refers to `data`, and is just that without
/// conditions.
class AdjustedDataset {
 public:
  /// Collective.
  AdjustedDataset(const Communicator& comm, const Dataset& data, const ConditionAdjustment& adjustment);
  AdjustedDataset(const AdjustedDataset&) = delete;

  const Dataset& dataset() const { return dataset_; }

 private:
  std::optional<Problem> problem_;
  Table table_;
  Dataset dataset_;
};

}  // namespace wearcast
