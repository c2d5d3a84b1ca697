#pragma once

#include "wearcast/api/data_source.hpp"
#include "wearcast/dataset/classes.hpp"
#include "wearcast/dataset/display_names.hpp"
#include "wearcast/dataset/siblings.hpp"
#include "wearcast/diagnostics/model_diagnostics.hpp"

namespace wearcast {

/// What is to be learned from which columns.
struct ProblemOptions {
  /// LABEL ~ FEATURES, as in R.
  std::string formula;
  /// The columns that identify a tool, or {"none"} for one series. By default `machine` and `tool`.
  std::vector<std::string> group;
  /// The column of a row's time.
  std::string order;
  /// The column with 1 where a failure was seen, and 0 where the tool came off still working.
  std::string event;
  std::string weight;
  /// The column that gives each row's fold in `tune`. It is never a feature.
  std::string fold_column;
  /// The step of the order column at which history terms see a row.
  std::optional<double> resample;
  /// Predictions are kept inside. By default the labels suggest them.
  std::optional<LabelBounds> label_bounds;
  /// By default the models, their parameters or the label decide.
  std::optional<Task> task;
  /// Which of two classes is to be detected.
  std::string positive;
  /// The columns that set the operating point. History terms see each signal adjusted for them.
  std::vector<std::string> conditions;
  /// The steps to forecast. It implies that task, in which it is 1 by default.
  std::optional<std::int64_t> horizon;
  /// For whole lives: the column of the age at which a tool was first watched.
  std::string entry_age;
  /// For whole lives: the column of the last inspection before the failure was found.
  std::string failed_after;
  /// Titles and units for the report.
  DisplayNames display_names;

  /// The task, if it is given or follows from the horizon or from a formula without a label.
  std::optional<Task> known_task() const;
};

/// What a fit asks of the data. `check_options` works it out, and the defaults suit most fits.
struct DataNeeds {
  /// By default, what the problem's options say.
  std::optional<TaskChoice> task;
  /// Whether the table must hold the group and fold columns.
  bool folds = true;
  /// Whether the data must have the order column.
  bool order = true;
  bool report = true;
  /// False if the split does not keep files whole, so that they cannot stand for tools.
  bool files_are_tools = true;
  /// Whether to refuse an event column beside a label that rises as wear does.
  bool check_label_is_life = true;
  /// Whether a model has a lookback.
  bool windows = false;
};

/// A rank's share of the labelled rows. It can be moved but not copied, because the labels refer to the
/// table.
struct TrainingData {
  TrainingData() = default;
  TrainingData(TrainingData&&) = default;

  Dataset dataset() const { return {problem, table, labels}; }

  ProblemOptions options;
  /// The number of ranks that share the rows.
  int ranks = 1;
  Problem problem;
  Table table;
  Labels labels;
  /// Whether the table has the order column, if the data does, only for the drift check and the report.
  bool order_is_extra = false;
  /// Set if a report was asked for.
  std::optional<ReportColumns> report_columns;
  /// Those of the options, and the units that the files give.
  DisplayNames display_names;
  /// From preparing the rows. Each fit repeats these and `feature_warnings` to its context.
  Warnings warnings;
  /// The other measurements of the label, which `.` left out.
  std::vector<Sibling> siblings;
  /// About features that should perhaps not be there.
  std::vector<std::string> feature_warnings;
};

/// Reads and checks the rows, and computes their history terms and labels, for one fit or several.
TrainingData load_dataset(DataSource source, const ProblemOptions& options, const Context& context = {},
                          const DataNeeds& needs = {});

}  // namespace wearcast
