#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "wearcast/core/parameters.hpp"
#include "wearcast/core/warning.hpp"
#include "wearcast/dataset/display_names.hpp"
#include "wearcast/dataset/label_bounds.hpp"
#include "wearcast/dataset/sampling_rate.hpp"
#include "wearcast/features/conditions.hpp"
#include "wearcast/features/formula.hpp"
#include "wearcast/features/variable.hpp"
#include "wearcast/io/read.hpp"

namespace wearcast {

/// The columns that say which tool a row is from, when, how its life ended, and how much it counts. An empty
/// name is no column.
struct Roles {
  std::vector<std::string> group;
  std::string order;
  std::string event;
  std::string weight;
  /// Without a group: whether all files are one tool's, rather than one each.
  bool one_series = false;
  /// Whether the column `kNextFailure` says where lives end, in place of an event.
  bool has_failure_times = false;
  /// For whole lives: the age at which a tool was first watched, and that of its last good inspection.
  std::string entry_age;
  std::string failed_after;

  bool has_partly_seen_lives() const { return !entry_age.empty() || !failed_after.empty(); }
};

/// What is to be learned from which columns.
struct Problem {
  /// As typed.
  std::string formula;
  Terms terms;
  Roles roles;
  /// Only the rows in which this holds have labels.
  std::optional<Expression> where;
  /// "first" or "last", to keep one of those rows for each tool.
  std::string per_group;
  /// If positive, the step in the order column at which history terms see rows.
  double resample = 0;
  /// The columns that set the operating point.
  std::vector<std::string> conditions;
  /// What the features' history terms see of each signal. `adjust_training_rows` fits it.
  ConditionAdjustment adjustment;
  /// The steps to forecast, or 0.
  std::size_t horizon = 0;
  /// Whether the model sees windows of each tool's rows. In training data, whether any candidate does.
  bool has_windows = false;
  /// How the training files were read. `ReadOptions::trained` applies it to other files.
  SavedReading reading;
  /// Those that the user gave, without the units that the files give.
  DisplayNames display_names;

  /// `prepare_training_rows` sets it if the order column is a tool's age: a tool first seen later is in
  /// mid-life.
  std::optional<double> latest_start;
  /// `prepare_training_rows` sets the steps that history terms were trained on, and whether a log went on
  /// after a failure.
  std::optional<SamplingSteps> sampling;
  bool several_lives = false;
  /// The column whose values the label counts down in, if there is one. It is not saved.
  std::string time_of_lives;
  /// A model of version 1 gets the history terms that it was trained on, which run on through a machine's
  /// lives.
  bool has_version_1_history = false;
  /// If given, these replace what the training labels suggest.
  std::optional<LabelBounds> label_bounds;

  // Some defaults depend on these. `settle_labels` sets them, and a model file has only their effects.
  std::optional<std::int64_t> labelled_rows;
  bool has_censored_rows = false;

  // `settle_problem` sets these from the rows.
  Task task = Task::regression;
  /// If set, a label is a position among its levels. Of two, the second is the positive one.
  std::optional<Variable> classes;
  /// The label's and the features' columns that hold text.
  std::vector<std::string> text_columns;
  /// The label's and the features' columns that hold timestamps. `prepare_training_rows` sets it.
  std::vector<std::string> time_columns;

  /// 0 for regression, which may still take two classes as 0 and 1.
  std::size_t class_count() const { return class_names().size(); }
  std::span<const std::string> class_names() const;
  /// The columns that a forecast predicts.
  std::vector<std::string> signals() const;
  /// The columns of a model's `Predictions`.
  std::size_t outputs() const;
  /// Whether a prediction depends on the tool's earlier rows.
  bool has_history() const;
  /// The label's `remaining` call, or null.
  const Expression* remaining() const;
  MeanRounding means() const {
    return has_version_1_history ? MeanRounding::always_rounded : MeanRounding::exact_if_equal;
  }
  /// Whether a row may be censored.
  bool has_events() const;
  /// Whether the event column marks the rows at which lives end, rather than each row's label as censored.
  bool failures_end_lives() const { return !roles.event.empty() && remaining() != nullptr; }
};

/// Matches the formula and the roles to the data's columns. With no group, `machine` and `tool` serve, where
/// present, unless it is "none". `.` leaves out the roles and `also_reserved`. The `task` matters only if it
/// has no label.
Problem define_problem(const DataFiles& files, const std::string& formula, Roles roles,
                       std::span<const std::string> also_reserved = {}, Task task = Task::regression);

/// Matches the roles to the data's columns, and returns all that `.` leaves out.
std::vector<std::string> reserved_columns(const DataFiles& files, Roles& roles,
                                          std::span<const std::string> also_reserved);

/// A pivoted column holds its latest value, which would count as a new report in every row. So timing terms
/// get its `reports_column` instead.
void time_reports_of_pivot(const DataFiles& files, Terms& terms);

/// Matches the roles to the data's columns, and returns those.
std::vector<std::string> resolve_roles(const DataFiles& files, Roles& roles);

/// Lets the data's failure times end lives, unless there is an event column. They need an order: by default
/// the one that their table shares with the data, or else the column of `time`.
void take_failure_times(const DataFiles& files, const Expression* time, Roles& roles);

/// Matches the names of `Problem::conditions` to the data's columns, and refuses those that cannot be one.
std::vector<std::string> define_conditions(const DataFiles& files, const Problem& problem,
                                           std::span<const std::string> names);

/// Takes columns of timestamps out of `.`, since a date tells nothing of a new tool. Warns of any
/// that is a feature by name.
Warnings leave_out_timestamps(const Table& table, Problem& problem);

/// Parses the condition of `Problem::where`, matched to the data's columns.
Expression define_filter(const DataFiles& files, const std::string& text);

/// Adds a request, unless the column is already asked for.
void request_column(std::vector<ColumnRequest>& requests, ColumnRequest request);
void request_inputs(std::vector<ColumnRequest>& requests, std::span<const Expression> expressions,
                    ColumnKind kind);
void request_inputs(std::vector<ColumnRequest>& requests, const Expression& expression, ColumnKind kind);
/// A filter compares timestamps with a date as times, whatever their spelling.
void request_filter_inputs(std::vector<ColumnRequest>& requests, const Expression& filter);
/// Requests the group and order columns.
void request_row_names(std::vector<ColumnRequest>& requests, const Roles& roles, bool required);

/// Requests the event column, if history terms or `per_group` depend on where lives end. It is required if
/// training had logs with several.
void request_life_ends(std::vector<ColumnRequest>& requests, const Problem& problem);

/// The columns of the label, the features, the event and the weight.
std::vector<ColumnRequest> training_columns(const Problem& problem);
/// The columns of the features and conditions, as the types that they had in training. `with_labels` adds
/// those of the label, the event and the weight, which may be absent.
std::vector<ColumnRequest> scoring_columns(const Problem& problem, bool with_labels);

/// The group and order columns that `table` has, then `results`. A name that these take gets "input_" before
/// it.
Table with_row_names(const Table& table, const Roles& roles, std::vector<Column> results);

}  // namespace wearcast
