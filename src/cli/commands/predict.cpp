#include <algorithm>
#include <cmath>

#include "console.hpp"
#include "options/input.hpp"
#include "options/scoring.hpp"
#include "output/output_folder.hpp"
#include "wearcast/core/error.hpp"
#include "wearcast/core/names.hpp"
#include "wearcast/io/write.hpp"

namespace wearcast::cli {
namespace {

/// Whether the file is empty, or has predictions and otherwise only columns of the input.
bool holds_just_predictions(const std::string& path, const DataFiles& input) {
  if (std::error_code missing; std::filesystem::file_size(path, missing) == 0 || missing) return true;
  try {
    const std::vector<std::string> columns = DataFiles(Communicator::self(), {path}).column_names();
    const auto results = std::ranges::find(columns, "prediction");
    const auto is_input = [&](const std::string& name) {
      return name == "file" || find_name(input.column_names(), name).has_value();
    };
    return results != columns.end() && std::all_of(columns.begin(), results, is_input) &&
           std::all_of(results + 1, columns.end(), is_further_result);
  } catch (const Error& error) {
    if (error.status() != ExitStatus::bad_input) throw;
    return false;
  }
}

Table rows_of(const Communicator& world, const Table& table, const RowMask& mask) {
  std::vector<std::size_t> rows;
  for (std::size_t row = 0; row < mask.size(); ++row) {
    if (mask[row] != 0) rows.push_back(row);
  }
  return take_rows(world, table, rows);
}

void predict_rows(const Communicator& world, const Arguments& arguments) {
  const std::string out = arguments.required("out");
  check_table_path(world, out);
  const Pipeline pipeline = load_for_scoring(world, arguments);
  const DataFiles files = open_data(world, arguments, &pipeline.problem);
  const Extras extras = extras_wanted(arguments, pipeline, files);
  Problem problem = problem_for_scoring(pipeline, arguments, files);
  std::vector<ColumnRequest> columns = scoring_columns(problem, false);
  if (!extras.age.empty()) request_column(columns, {extras.age, ColumnKind::number});
  request_flag_columns(columns, pipeline, problem);
  Table table = read_rows(arguments, files, columns, false, problem);
  check_not_input(world, out, table);
  world.together([&] {
    if (!world.is_root() || arguments.is_on("force") || holds_just_predictions(out, files)) return;
    throw input_error(
        "{} exists and holds more than predictions. Add --force to replace it, or choose another --out.",
        out);
  });

  const Warnings notes = prepare_rows(world, problem, false, {}, table);
  const RowMask kept = rows_kept(world, table, problem);
  check_ages(world, table, extras, kept);
  check_and_flag(world, arguments, pipeline, problem, extras, table);
  const bool files_are_tools = follows_tools(problem, false) && problem.roles.group.empty() &&
                               !problem.roles.one_series && table.files.size() > 1;
  if (files_are_tools && table.find("file") == nullptr) {
    table.columns.push_back(required_tools(world, table, problem.roles));
    problem.roles.group = {table.columns.back().name = "file"};
  }
  if (problem.where || !problem.per_group.empty()) table = rows_of(world, table, kept);

  std::vector<Column> results = result_columns(pipeline, table, extras);
  const std::int64_t gaps = world.sum(std::ranges::count_if(results[0].values, is_missing));
  results.push_back(table_flags::finish(world, pipeline, table, results[0].values));
  const std::string flagged =
      table_flags::count(world, results.back(), RowMask(table.share.rows, 1)).warning();
  write_table(world, with_row_names(table, problem.roles, std::move(results)), out);

  tell_each(world, notes);
  if (!extras.age.empty() && problem.remaining() != nullptr)
    tell(world, fmt::format("The model's lives count from each tool's first row, so {} must be 0 there.",
                            extras.age));
  if (pipeline.interval && !extras.age.empty())
    tell(world, "The interval is for whole lives, so it is left out. With --age, use --quantiles.");
  if (pipeline.interval && extras.age.empty() && !pipeline.interval->caveat().empty())
    tell(world, pipeline.interval->caveat());
  tell_each(world, input_warnings(world, pipeline, table, RowMask(table.share.rows, 1)));
  if (const auto constant = pipeline.constant_warning()) tell(world, constant->text);
  if (!flagged.empty()) tell(world, flagged);
  if (gaps > 0) {
    tell(world, fmt::format("Warning: in {} the prediction overflows or has no value, and is left empty. "
                            "Such a row is far from the training data{}.",
                            counted(gaps, "row"),
                            pipeline.problem.terms.offsets.empty() ? "" : ", or has no offset"));
  }
  tell(world, fmt::format("Wrote {} of {} to {}.", counted(table.share.total_rows, "prediction"),
                          pipeline.problem.terms.label.title(), out));
}

}  // namespace

Command predict_command() {
  return {.name = "predict",
          .summary = "Write a model's prediction for each row, with the row's group and order columns",
          .usage = "MODEL DATA... --out FILE.csv|FILE.h5",
          .takes_model = true,
          .takes_data = true,
          .groups = {role_options(),
                     input_options(),
                     threshold_options(),
                     extra_options(),
                     {"Output",
                      {{"out", "FILE", "a .csv or .h5 file"},
                       unusual_inputs_option(),
                       {"force", "", "replace the file even if it holds something other than predictions"}}}},
          .examples =
              {"wearcast predict study/model.json new_cuts.csv --out life.csv",
               "mpirun -n 4 wearcast predict study/models/aft.json fleet --quantiles 0.1,0.9 --out life.h5"},
          .run = predict_rows};
}

}  // namespace wearcast::cli
