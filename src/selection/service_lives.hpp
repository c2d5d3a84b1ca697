#pragma once

#include <vector>

#include "wearcast/dataset/labels.hpp"

namespace wearcast::replacement {

struct Life {
  /// Its age when it failed, or when it was last seen.
  double end;
  bool has_failed;
  double fold;
};

/// The lives, and the rows in which a tool could still be changed in time.
struct Service {
  /// Numbers the life of such a row, and is missing in the others.
  Column rows;
  Buffer<double> ages;
  std::vector<Life> lives;
  /// Whether labels fall as a tool ages, as a remaining life does.
  bool labels_fall = true;
};

/// Collective. `folds` are by row, or empty. Throws an input error unless the data shows when at least three
/// tools failed.
Service service_of(const Communicator& comm, const Dataset& data, std::span<const double> folds,
                   double wear_limit);

}  // namespace wearcast::replacement
