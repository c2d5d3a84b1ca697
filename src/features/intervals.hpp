#pragma once

// `cut` and `qcut`.

#include <span>
#include <string>
#include <vector>

#include "wearcast/features/expression.hpp"

namespace wearcast {

inline bool makes_intervals(const Expression& expression) {
  return expression.is_call("cut") || expression.is_call("qcut");
}

/// Collective. The breaks that the call lists, or else breaks fitted to the masked rows.
std::vector<double> fit_breaks(const Communicator& comm, const Expression& call,
                               std::span<const double> values, const RowMask& rows);

/// The call's `labels`, or names like R's "(0,2.5]".
std::vector<std::string> interval_names(const Expression& call, std::span<const double> breaks);

/// Each value's interval, counted from 0. A value beyond listed breaks is missing, and one beyond fitted
/// breaks takes the nearest interval.
Buffer<double> find_intervals(const Expression& call, std::span<const double> breaks,
                              std::span<const double> values);

}  // namespace wearcast
