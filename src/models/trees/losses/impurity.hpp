#pragma once

#include <memory>

#include "trees/training_set.hpp"

namespace wearcast::trees {

/// The labels of the training rows, as the grower takes them.
struct EncodedLabels {
  /// By output, what is added to the trees' mean.
  std::vector<double> bases;
  Targets targets;
  std::unique_ptr<Criterion> criterion;
};

/// One choice of the parameter "impurity".
struct ImpurityKind {
  const char* name;
  std::optional<Task> task;
  /// Collective. Numeric labels keep `bits` binary digits of their usual spread.
  EncodedLabels (*encode)(const Communicator& comm, const Examples& examples, const LabelScale& label_scale,
                          int bits);
};

std::span<const ImpurityKind> impurity_kinds();

}  // namespace wearcast::trees
