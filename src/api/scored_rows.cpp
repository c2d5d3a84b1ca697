#include "scored_rows.hpp"

#include <numeric>

#include "wearcast/dataset/tools.hpp"
#include "wearcast/io/extraction_keys.hpp"
#include "wearcast/parallel/job.hpp"
#include "wearcast/pipeline/windows.hpp"
#include "wearcast/table/row_subset.hpp"

namespace wearcast::api {
namespace {

void check_ages(const Communicator& comm, const Table& table, const std::string& column,
                const RowMask& rows) {
  const Buffer<double>& ages = table.column(column).values;
  comm.together([&] {
    for (std::size_t row = 0; row < rows.size(); ++row) {
      if (rows[row] == 0 || ages[row] >= 0) continue;
      throw input_error("{}, column \"{}\": the age is {}.", table.locate(row), column,
                        ages[row] < 0 ? "negative" : "missing");
    }
  });
}

/// Collective. For all rows of the table, since those that are kept depend on their tools' earlier ones.
Buffer<double> predict_along_tools(const Communicator& comm, const Pipeline& model, const CourseRules& rules,
                                   ScoredRows& rows) {
  Table& table = rows.table;
  const ToolFollower follower(comm, rules, rows.problem, table, rows.kept);
  const Labels no_labels;
  Buffer<double> predictions =
      std::move(predict(comm, model, {rows.problem, table, no_labels}, follower.rows())[0]);
  const std::string& measured = rows.extras.measured;
  Buffer<double> distances =
      follower.apply(predictions, measured.empty() ? OptionalColumn() : table.column(measured).values,
                     [&](const Warning& warning) { rows.notes.push_back(warning); });
  if (!measured.empty()) table.columns.push_back({kRowsSinceMeasurement, std::move(distances)});
  return predictions;
}

}  // namespace

ScoredRows::ScoredRows(const Pipeline& model, DataSource source, const PredictOptions& options,
                       const Context& context) {
  const Communicator& comm = context.comm;
  const DataFiles files = open_data(source, context, &trained_problem(model));
  extras = checked_extras(model, options);
  problem = problem_for_scoring(model, options.roles, files, !extras.measured.empty());
  std::vector<ColumnRequest> columns = scoring_columns(problem, false);
  for (std::string* name : {&extras.age, &extras.measured}) {
    if (name->empty()) continue;
    *name = resolve_column(files.column_names(), *name, files.first_path());
    request_column(columns, {*name, ColumnKind::number});
  }
  request_flag_columns(columns, model, problem);
  // Users have not seen the rows that are extracted from their files, so each prediction names its cut.
  extraction_keys_ = extraction_keys(files.reading().extraction).all;
  for (const std::string& key : extraction_keys_)
    request_column(columns, {key, ColumnKind::identifier, false});
  table = read_rows(files, source, columns, problem);
  if (options.check_input) options.check_input(files, table);

  check_is_one_series(comm, model, options.roles, problem, table);
  notes = prepare_rows(comm, problem, false, {}, table);
  if (options.numbers_rows && files.pivoted_names().empty()) {
    Buffer<double> positions(table.share.rows);
    std::iota(positions.begin(), positions.end(), static_cast<double>(table.share.first_row));
    table.columns.push_back({kInputRow, std::move(positions)});
  }
  kept = rows_kept(comm, table, problem);
  if (!extras.age.empty()) check_ages(comm, table, extras.age, kept);
  if (!extras.measured.empty())
    check_measurements(comm, model.plausible_measurements, problem, table, extras.measured);
  if (!options.allow_unusual_inputs) check_inputs(comm, model, problem, table);
}

Predictions ScoredRows::predict_kept(const Communicator& comm, const Pipeline& model) {
  if (problem.task == Task::forecast) {
    const double columns = static_cast<double>(problem.outputs()) * (model.forecast_interval ? 3 : 1);
    memory_limit(comm).require(
        static_cast<double>(count_rows(comm, kept)) * columns * sizeof(double) / comm.size(),
        message("Without [[per-group last]] or a narrower [[where]], the table of forecasts"));
  }
  Predictions predictions;
  if (const CourseRules rules = model.course(extras.measured.empty() ? 0 : 1); rules.any()) {
    predictions.push_back(predict_along_tools(comm, model, rules, *this));
    if (is_filtered()) predictions[0] = RowSubset(comm, table.share, kept_rows()).take(predictions[0]);
  } else if (problem.has_windows) {
    predictions = predict_from_windows(comm, model, problem, table, kept_rows());
  }
  drop_other_rows(comm);
  return predictions.empty() ? predictor(model)(table) : std::move(predictions);
}

void ScoredRows::drop_other_rows(const Communicator& comm) {
  if (is_filtered()) table = RowSubset(comm, table.share, kept_rows()).take_columns(table);
}

void ScoredRows::name_files(const Communicator& comm) {
  if (follows_tools(problem, false) && table.find(kFileColumn) == nullptr)
    name_files_as_tools(comm, problem.roles, table);
}

Table ScoredRows::with_names(std::vector<Column> results) const {
  Roles names{extraction_keys_, problem.roles.order};
  std::ranges::copy(problem.roles.group, std::back_inserter(names.group));
  if (const Column* positions = table.find(kInputRow)) results.insert(results.begin(), *positions);
  return with_row_names(table, names, std::move(results));
}

}  // namespace wearcast::api
