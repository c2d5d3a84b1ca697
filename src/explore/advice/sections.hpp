#pragma once

// The parts of the findings and of the advice that have a file of their own.

#include <set>

#include "wearcast/explore/advice.hpp"

namespace wearcast {

/// With fewer rows, any pattern can be chance.
inline constexpr std::int64_t kFewestRowsToJudge = 20;

/// Up to here, the default search of `tune` has the blend, and prefers it.
inline constexpr std::int64_t kMostToolsOfDefaultBlend = 15;

/// Adds the problems of single columns and of sets of columns, whatever the label.
void add_column_findings(const Exploration& found, std::vector<Finding>& findings);

/// Adds the features that give the label away, or that a machine in service would not have.
void add_leak_findings(const Exploration& found, std::size_t label, std::vector<Finding>& findings);

/// Adds the machines or tools whose signals differ from the others'.
void add_odd_groups(const Exploration& found, std::vector<Finding>& findings);

/// Whether the formula takes the column by its name, rather than through `.` alone.
bool is_named_in_formula(const Exploration& found, const std::string& column);

/// A sentence on how evenly the rows are spaced. `median_step` is written with its unit.
std::string describe_steps(const Exploration& found, const Sampling& sampling,
                           const std::string& median_step);

/// Whether the label is a lifetime or a remaining life.
bool predicts_life(const Exploration& found);

Advice model_advice(const Exploration& found, const RowCounts& counts, std::size_t history_signals);
Advice split_advice(const Exploration& found, const RowCounts& counts);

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
