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

/// Collective. Those that the call lists, or else from the masked rows.
std::vector<double> fit_breaks(const Communicator& comm, const Expression& call,
                               std::span<const double> values, const RowMask& rows);

/// The call's `labels`, or names like R's "(0,2.5]".
std::vector<std::string> interval_names(const Expression& call, std::span<const double> breaks);

/// Each value's interval, counted from 0. Beyond listed breaks there is none, and beyond fitted ones it is
/// the nearest.
Buffer<double> find_intervals(const Expression& call, std::span<const double> breaks,
                              std::span<const double> values);

/// An argument that is TRUE or FALSE.
bool switch_of(const Expression& call, std::string_view parameter, bool otherwise);
/// An argument that is a whole number from 1 to `most`.
std::size_t count_of(const Expression& call, std::string_view parameter, std::size_t most);

}  // namespace wearcast
