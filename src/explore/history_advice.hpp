#pragma once

#include "wearcast/explore/advice.hpp"

namespace wearcast {

struct HistoryPlan {
  /// For a `history` term to add. There are none if that is not advised.
  std::vector<std::string> signals;
  std::int64_t window = 0;
  /// Whether the formula, with that term, looks at earlier rows.
  bool needs_series = false;
  Advice resampling;
  Advice windows;
};

HistoryPlan plan_history(const Exploration& found, std::span<const Finding> findings);

}  // namespace wearcast
