#include <algorithm>

#include "calls.hpp"
#include "wearcast/dataset/tools.hpp"
#include "wearcast/io/extraction_keys.hpp"
#include "wearcast/parallel/job.hpp"
#include "wearcast/pipeline/flags.hpp"
#include "wearcast/pipeline/windows.hpp"
#include "wearcast/table/row_subset.hpp"

namespace wearcast {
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

/// Collective. Leaves the `kept` rows in the table, and returns their predictions without the bounds.
Predictions predict_kept(const Communicator& comm, const Pipeline& model, const Problem& problem,
                         const RowMask& kept, Table& table) {
  const bool is_filtered = problem.where || !problem.per_group.empty();
  const std::vector<std::size_t> rows =
      is_filtered || problem.has_windows ? rows_in(kept) : std::vector<std::size_t>();
  if (problem.task == Task::forecast) {
    const double columns = static_cast<double>(problem.outputs()) * (model.forecast_interval ? 3 : 1);
    memory_limit(comm).require(
        static_cast<double>(count_rows(comm, kept)) * columns * sizeof(double) / comm.size(),
        message("Without [[per-group last]] or a narrower [[where]], the table of forecasts"));
  }
  Predictions predictions;
  if (problem.has_windows) predictions = predict_from_windows(comm, model, problem, table, rows);
  if (is_filtered) table = RowSubset(comm, table.share, rows).take_columns(table);
  return problem.has_windows ? std::move(predictions) : predictor(model)(table);
}

void warn_of_extras(const Context& context, const Pipeline& model, const std::string& age) {
  if (!age.empty() && model.problem.remaining() != nullptr)
    api::warn(context, WarningKind::data_preparation,
              fmt::format("The model's lives count from each tool's first row, so {} must be 0 there.", age));
  if (!model.interval) return;
  api::warn(
      context, WarningKind::interval_coverage,
      age.empty()
          ? model.interval->caveat()
          : message("The interval is for whole lives, so it is left out. With [[age]], use [[quantiles]]."));
}

}  // namespace

Extras checked_extras(const Pipeline& model, const PredictOptions& options) {
  Extras extras{
      .age = options.extras.age, .features = options.extras.features, .limits = options.extras.limits};
  parse_limits(model.problem, extras.limits);
  for (const double value : options.extras.quantiles) {
    api::check_value("quantiles", value);
    if (std::ranges::count(extras.quantiles, value) == 0) extras.quantiles.push_back(value);
  }
  if ((!extras.quantiles.empty() || !extras.age.empty()) && !model.candidate.traits().models_lives) {
    throw input_error("{} needs an aft model or boosting's aft loss, and this is {}.",
                      spell_option(extras.age.empty() ? "quantiles" : "age"), model.candidate.family->name);
  }
  if (!extras.age.empty() && model.problem.remaining() != nullptr && model.problem.per_group != "first")
    throw input_error(
        "[[age]] is for a model of whole lives, and this one predicts the remaining life already.");
  const double level = model.candidate.settings<LabelSettings>().interval;
  if (options.interval != 0 && level != options.interval) {
    throw input_error(
        "The model has {}. An interval is calibrated on the training tools, so train or tune with "
        "[[interval {}]].",
        level > 0 ? fmt::format("an interval of level {}", level) : "no interval", options.interval);
  }
  return extras;
}

Table predict(const Pipeline& model, DataSource source, const PredictOptions& options,
              const Context& context) {
  const Communicator& comm = context.comm;
  const DataFiles files = open_data(source, context, &api::trained_problem(model));
  Extras extras = checked_extras(model, options);
  if (!extras.age.empty()) extras.age = resolve_column(files.column_names(), extras.age, files.first_path());
  Problem problem = api::problem_for_scoring(model, options.roles, files);
  std::vector<ColumnRequest> columns = scoring_columns(problem, false);
  if (!extras.age.empty()) request_column(columns, {extras.age, ColumnKind::number});
  api::request_flag_columns(columns, model, problem);
  // Users have not seen the rows that are extracted from their files, so each prediction names its cut.
  Roles row_names{extraction_keys(files.reading().extraction).all};
  for (const std::string& key : row_names.group)
    request_column(columns, {key, ColumnKind::identifier, false});
  Table table = read_rows(files, source, columns, problem);
  if (options.check_input) options.check_input(files, table);

  api::check_is_one_series(comm, model, options.roles, problem, table);
  const Warnings notes = prepare_rows(comm, problem, false, {}, table);
  const RowMask kept = rows_kept(comm, table, problem);
  if (!extras.age.empty()) check_ages(comm, table, extras.age, kept);
  if (!options.allow_unusual_inputs) check_inputs(comm, model, problem, table);
  table_flags::prepare(comm, model, problem, extras, table);
  if (follows_tools(problem, false) && table.find(kFileColumn) == nullptr)
    name_files_as_tools(comm, problem.roles, table);

  Predictions predictions = predict_kept(comm, model, problem, kept, table);
  std::vector<Column> results = result_columns(model, table, extras, std::move(predictions));
  const std::int64_t gaps = comm.sum(std::ranges::count_if(results[0].values, is_missing));
  results.push_back(table_flags::finish(comm, model, table, results[0].values));

  const RowMask all(table.share.rows, 1);
  api::warn(context, notes);
  warn_of_extras(context, model, extras.age);
  api::warn(context, input_warnings(comm, model, table, all));
  if (const auto constant = model.constant_warning()) api::warn(context, {&*constant, 1});
  api::warn(context, WarningKind::flagged_rows,
            table_flags::count(comm, results.back(), all).warning(problem.task));
  if (gaps > 0) {
    api::warn(
        context, WarningKind::missing_predictions,
        fmt::format("Warning: in {} the prediction overflows or has no value, and is left empty. Such a "
                    "row is far from the training data{}.",
                    counted(gaps, "row"), problem.terms.offsets.empty() ? "" : ", or has no offset"));
  }
  std::ranges::copy(problem.roles.group, std::back_inserter(row_names.group));
  row_names.order = problem.roles.order;
  return with_row_names(table, row_names, std::move(results));
}

}  // namespace wearcast
