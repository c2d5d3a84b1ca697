#pragma once

#include <limits>
#include <string>

namespace wearcast {

/// The labels that a model can take.
struct LabelRange {
  double least = -std::numeric_limits<double>::infinity();
  bool excludes_least = false;
  double most = std::numeric_limits<double>::infinity();
  /// Ends the sentence "the label is -1, but".
  std::string reason;

  bool holds(double label) const {
    return (excludes_least ? label > least : label >= least) && label <= most;
  }
};

}  // namespace wearcast
