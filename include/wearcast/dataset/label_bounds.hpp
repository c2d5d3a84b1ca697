#pragma once

#include <algorithm>
#include <cmath>
#include <limits>

#include "wearcast/features/design.hpp"

namespace wearcast {

struct Dataset;

/// What a label can be. Predictions are kept inside.
struct LabelBounds {
  double least = -std::numeric_limits<double>::infinity();
  double most = std::numeric_limits<double>::infinity();

  /// A value that overflowed stays as it is, so that it is still reported.
  double clip(double value) const { return std::isfinite(value) ? std::clamp(value, least, most) : value; }
  Predictions clip(Predictions predictions) const;
};

/// Collective. The problem's own bounds if it has any. Otherwise they are those of `pmin` and `pmax` in the
/// label, 0 if no masked label is negative, and the largest label if many were cut off at that.
LabelBounds fit_label_bounds(const Communicator& comm, const Dataset& data, const RowMask& rows);

}  // namespace wearcast
