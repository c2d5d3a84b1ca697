#pragma once

// The parts of the findings and of the advice that have a file of their own.

#include <set>

#include "wearcast/explore/advice.hpp"

namespace wearcast {

/// With fewer rows, any pattern can be chance.
inline constexpr std::int64_t kFewestRowsToJudge = 20;

/// Adds the problems of single columns and of sets of columns, whatever the label.
void add_column_findings(const Exploration& found, std::vector<Finding>& findings);

struct HistoryPlan {
  /// The arguments of the `history` term to add. There are no signals if none is advised.
  std::vector<std::string> signals;
  std::int64_t window = 0;
  /// Whether the advised formula looks at earlier rows.
  bool needs_series = false;
  Advice resampling;
  Advice windows;
  /// Set if there are operating conditions.
  std::optional<Advice> conditions;
};

/// `unwanted` are the columns that the findings leave out.
HistoryPlan plan_history(const Exploration& found, const std::set<std::string>& unwanted);

/// For a forecast or a detector: all but the advice on the columns' roles.
std::vector<Advice> advise_on_series(const Exploration& found, const SeriesTraits& series,
                                     const std::set<std::string>& unwanted, const Wishes& wishes);

}  // namespace wearcast
