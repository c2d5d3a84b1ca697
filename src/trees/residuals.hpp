#pragma once

#include "trees/grower.hpp"
#include "trees/squared_error.hpp"
#include "wearcast/trees/learners.hpp"

namespace wearcast {

/// Each training row's prediction less its label, which is the gradient of the squared error.
///
/// If one channel holds the first errors, they and all leaf outputs are rounded to its unit. Adding an output
/// is then exact, so the targets are updated in place, and the grower can derive the next root's histogram.
/// Errors that need more digits are kept as doubles, and encoded anew for each tree.
class Residuals {
 public:
  /// `ensemble` has its base, and the trees so far. See `FixedPoint::holding` for `spread` and `bits`.
  Residuals(Communicator comm, const Examples& examples, const Ensemble& ensemble, double spread, int bits);

  const FixedPoint& format() const { return format_; }
  Targets& targets() { return targets_; }

  /// To what the errors can take without rounding.
  double round(double output) const;
  /// Adds the rounded outputs of the last tree grown.
  void add_outputs(Grower& grower);

 private:
  void encode_doubles();

  Communicator comm_;
  double spread_;
  int bits_;
  FixedPoint first_format_;
  FixedPoint format_;
  Targets targets_;
  /// Whether `doubles_` has the errors, rather than the targets alone.
  bool in_doubles_ = true;
  Buffer<double> doubles_;
};

}  // namespace wearcast
