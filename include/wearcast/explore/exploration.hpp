#pragma once

#include <optional>
#include <string>
#include <vector>

#include "wearcast/dataset/labels.hpp"
#include "wearcast/explore/guesses.hpp"
#include "wearcast/explore/machines.hpp"
#include "wearcast/explore/timing.hpp"
#include "wearcast/features/components.hpp"

namespace wearcast {

/// The work of comparing columns grows with the square of this.
inline constexpr std::size_t kMostCompared = 400;
inline constexpr std::size_t kMostDrawn = 24;

/// A seeded sample of the rows, and those that hold the extremes of the drawn signals.
struct RowSample {
  /// By column of `Exploration::compared`.
  std::vector<std::vector<double>> values;
  /// Positions in `Exploration::group_names`.
  std::vector<double> groups;
  /// On the first two principal components.
  std::vector<std::vector<double>> scores;
};

/// All that `explore` measures. Columns are named by their position in `columns`.
struct Exploration {
  Problem problem;
  Guesses guesses;
  std::int64_t rows = 0;
  std::int64_t filtered_rows = 0;
  std::size_t files = 0;

  /// The data's, and then the label if it is computed.
  std::vector<ColumnSummary> columns;
  std::size_t data_columns = 0;
  /// Set if the problem has labels.
  std::optional<RowCounts> counts;
  std::vector<std::int64_t> class_rows;
  /// Not set if it is arbitrary.
  std::optional<std::size_t> label;
  /// Those that the formula learns from, or that it could.
  std::vector<std::size_t> features;

  /// The tools or files that have labels, and of those the ones seen to fail, where that is known.
  std::int64_t tools = 0;
  std::optional<std::int64_t> failed_tools;
  /// Whether every row has its tool, and a number in the order column if there is one.
  bool has_timeline = true;

  /// By column; missing where there is none.
  std::vector<double> with_label;
  /// Numeric columns that vary. Of too many, those most correlated with the label.
  std::vector<std::size_t> compared;
  std::vector<std::vector<double>> correlations;
  /// Those of them that are features, but for the order column.
  std::vector<std::size_t> signals;
  /// The label and the signals that get figures of their own.
  std::vector<std::size_t> drawn;
  /// Of the signals, each scaled to unit variance and with its mean in the gaps.
  Components components;
  RowSample sample;

  /// Of the machines, or else the tools, the classes or a text column.
  std::vector<std::string> group_names;
  GroupBoxes boxes;
  std::vector<Anomaly> anomalies;
  /// With memories of the `signals`, and traces of the `drawn`.
  Timing timing;

  /// Missing unless both are compared.
  double correlation(std::size_t first, std::size_t second) const;
  /// Of a compared column.
  const std::vector<double>& sampled(std::size_t column) const;
  /// "tool", or "file" if there is no group.
  const char* tool_noun() const { return problem.roles.group.empty() ? "file" : "tool"; }
};

/// Up to `most` of the columns, by their correlation with the label. Those that repeat an earlier one come
/// last.
std::vector<std::size_t> distinct_signals(const Exploration& found, std::vector<std::size_t> columns,
                                          std::size_t most);

/// Collective. The table's first `data_columns` are the data's. `labels` is null if there is no label.
Exploration explore(const Communicator& comm, Table table, std::size_t data_columns, const Problem& problem,
                    const Labels* labels, Guesses guesses);

}  // namespace wearcast
