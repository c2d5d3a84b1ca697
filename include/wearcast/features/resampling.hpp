#pragma once

// The rule of resampling, for tables and for live records. A tool has a grid of even steps in the order
// column, from its first row on. A step takes the values of the latest row up to it, and a row takes the
// history terms of the latest step up to it.

#include <cstdint>

#include "wearcast/table/table.hpp"

namespace wearcast {

/// The steps after a tool's previous row, up to and including its new row.
struct NewSteps {
  /// A whole number, which a wrong order can make negative or huge. Check it before `for_each`.
  double count = 0;
  bool ends_on_row = false;

  /// Calls `add(values)` for each step.
  template <class Values>
  void for_each(const Values& previous_row, const Values& new_row, auto add) const {
    for (auto left = static_cast<std::int64_t>(count); left > 0; --left)
      add(left == 1 && ends_on_row ? new_row : previous_row);
  }
};

/// How far one tool has come on its grid. Stream's saved states hold these bytes.
struct GridPosition {
  /// The order of the tool's first row.
  double start = kMissing;
  /// Counted from 0 at `start`.
  double latest_step = -1;

  NewSteps advance(double order, double step_length);
};

}  // namespace wearcast
