#pragma once

#include <optional>
#include <string>
#include <vector>

#include "wearcast/dataset/labels.hpp"
#include "wearcast/explore/group_comparison.hpp"
#include "wearcast/explore/guesses.hpp"
#include "wearcast/explore/series.hpp"
#include "wearcast/explore/timing.hpp"
#include "wearcast/features/components.hpp"

namespace wearcast {

/// The work of comparing columns grows with the square of this.
inline constexpr std::size_t kMostCompared = 400;
inline constexpr std::size_t kMostDrawn = 24;
/// If a typical tool has fewer rows, history terms are not advised.
inline constexpr std::int64_t kFewestRowsForHistory = 12;

/// A seeded sample of the rows, plus the rows that hold the extremes of the drawn signals.
struct RowSample {
  /// By column of `Exploration::compared`.
  std::vector<std::vector<double>> values;
  /// Positions in `Exploration::group_names`.
  std::vector<double> groups;
  /// The label, if it is text: it then has over two classes, and no correlations.
  Column classes;
  /// Scores on the first two principal components.
  std::vector<std::vector<double>> scores;
};

/// What adjusting for the operating conditions does.
struct ConditionEffect {
  /// See `ConditionAdjustment::description`.
  std::string description;
  /// For each signal that depends on them, the share of its variance that they account for.
  std::vector<double> shares;
};

/// The tools whose rows do not stand in the order of time.
struct UnsortedRows {
  std::vector<std::string> tools;
  /// The column that shows it: the order or, without one, a label that otherwise moves in one direction.
  std::string column;
  bool is_label = false;
};

/// All that `explore` measures. Columns are named by their position in `columns`.
struct Exploration {
  Problem problem;
  Guesses guesses;
  std::int64_t rows = 0;
  std::int64_t filtered_rows = 0;
  std::size_t files = 0;

  /// The data's columns, and then the label if it is computed.
  std::vector<ColumnSummary> columns;
  std::size_t data_columns = 0;
  /// Set if the problem has labels.
  std::optional<RowCounts> counts;
  std::vector<std::int64_t> class_rows;
  /// Not set if no label was given or could be guessed.
  std::optional<std::size_t> label;
  /// The columns that the formula uses or, without a label, all that have no role.
  std::vector<std::size_t> features;

  /// The tools or files that have labels, and how many of them failed, if that is known.
  std::int64_t tools = 0;
  std::optional<std::int64_t> failed_tools;
  /// Whether every row has its tool, and a number in the order column if there is one.
  bool has_timeline = true;
  UnsortedRows unsorted;
  /// Set if the label is a remaining life, and all tools failed at about this same age.
  std::optional<double> common_life;
  /// The text features for each of whose values the label is always the same.
  std::vector<std::size_t> deciding_texts;

  /// Each column's correlation with the label, or missing.
  std::vector<double> with_label;
  /// The numeric columns that vary, up to the `kMostCompared` most correlated with the label.
  std::vector<std::size_t> compared;
  std::vector<std::vector<double>> correlations;
  /// The compared columns that are features, except the order and row counters.
  std::vector<std::size_t> signals;
  /// The label and the signals that get figures of their own.
  std::vector<std::size_t> drawn;
  /// PCA of the standardised signals, with gaps filled by the mean.
  Components components;
  RowSample sample;

  /// The groups that figures tell apart: machines, or else tools, classes or a text column's levels.
  std::vector<std::string> group_names;
  GroupBoxes boxes;
  std::vector<Anomaly> anomalies;
  /// Has a memory for each of `signals`, and a trace for each of `drawn`.
  Timing timing;
  /// Set if the problem has conditions, which were given or found. The memories are then of adjusted signals.
  std::optional<ConditionEffect> condition_effect;
  /// Set for a forecast or a detector.
  std::optional<SeriesTraits> series;

  /// Missing unless both are compared.
  double correlation(std::size_t first, std::size_t second) const;
  /// The sample's values of a compared column.
  const std::vector<double>& sampled(std::size_t column) const;
  /// "tool", or "file" if there is no group.
  const char* tool_noun() const { return problem.roles.group.empty() ? "file" : "tool"; }
};

/// Up to `most` of the columns, by their correlation with the label. Those that nearly equal an earlier one
/// come last.
std::vector<std::size_t> distinct_signals(const Exploration& found, std::vector<std::size_t> columns,
                                          std::size_t most);

/// Collective. The table's first `data_columns` are the data's. `labels` is null if there is no label.
Exploration explore(const Communicator& comm, Table table, std::size_t data_columns, const Problem& problem,
                    const Labels* labels, Guesses guesses);

}  // namespace wearcast
