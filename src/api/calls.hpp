#pragma once

// What all calls share: the context's callbacks, checks of options, and the choice of columns.

#include "wearcast/api/dataset.hpp"
#include "wearcast/api/predict.hpp"
#include "wearcast/core/error.hpp"
#include "wearcast/core/names.hpp"

namespace wearcast::api {

void inform(const Context& context, const std::string& text);
/// An empty text is dropped.
void warn(const Context& context, WarningKind kind, const std::string& text);
void warn(const Context& context, std::span<const Warning> warnings);
void show_progress(const Context& context, double done);
void end_phase(const Context& context, const std::string& name);

void log_rows_read(const Context& context, const Table& table);
/// Says how many rows were filtered or have no label, and how many failed and how many are censored.
void log_label_counts(const Context& context, const Problem& problem, const RowCounts& counts);

/// Matches the `given` names to the data's columns. They take the place of those that a model has `saved`.
DisplayNames match_display_names(const DataFiles& files, const DisplayNames& given,
                                 const DisplayNames& saved = {});
/// Adds the files' unit for each column that has none yet.
DisplayNames with_units_of_files(const DataFiles& files, DisplayNames names);
Provenance provenance_of(const Context& context, const Table& table, std::string seed);
/// What `draw` gives or, should it fail, a page that says so. A finished run is worth more than its report.
Report draw_report(const Context& context, const std::function<Report()>& draw);

/// Throws an input error if the value is set, and is not one that `declared_option` allows.
void check_value(std::string_view option, const std::optional<ParameterValue>& value);

/// The word for an enumerator of an option, or nothing.
template <class Enum>
std::string word_of(std::string_view option, std::optional<Enum> value) {
  return value ? declared_option(option).choices.at(static_cast<std::size_t>(*value)) : "";
}

/// The source's, with remarks going to the context.
ReadOptions read_options(const DataSource& source, const Context& context);
/// The source's `remaining`, matched to the data. Throws an input error if the label has no use for it.
LifeLeft life_left(const DataFiles& files, const DataSource& source, const Problem& problem,
                   bool event_given);
/// As `read_rows`, with the columns that the labels need too.
Table read_labelled_rows(const DataFiles& files, const DataSource& source,
                         std::vector<ColumnRequest> requests, bool event_given, Problem& problem);

/// Throws an input error for an option that a forecast or a detector has no use for.
void check_series_options(const DataSource& source, const ProblemOptions& options);
/// Whether a column is named like a label of faulty rows.
bool marks_faulty_rows(const std::string& column);
/// Matches the options to the data's columns.
Problem problem_of(const DataFiles& files, const DataSource& source, const ProblemOptions& options);

/// Throws an input error if the model is neither trained nor loaded.
const Problem& trained_problem(const Pipeline& model);

/// Throws an input error, which names the `option`, unless the label is a number.
void check_takes_measurements(const Problem& problem, std::string_view option);

/// The model's problem, for other data.
Problem problem_for_scoring(const Pipeline& model, const ScoringRoles& roles, const DataFiles& files,
                            bool is_measured);

/// Collective. Refuses the rows of several tools for a forecast of one series, unless `given` names a group.
void check_is_one_series(const Communicator& comm, const Pipeline& model, const ScoringRoles& given,
                         const Problem& problem, const Table& table);
/// Adds the columns that flags go by, where the data has them.
void request_flag_columns(std::vector<ColumnRequest>& requests, const Pipeline& model,
                          const Problem& problem);

}  // namespace wearcast::api
