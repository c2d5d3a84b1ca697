#include <algorithm>
#include <cmath>

#include "cli/console.hpp"
#include "cli/input.hpp"
#include "cli/output_folder.hpp"
#include "wearcast/core/error.hpp"
#include "wearcast/core/names.hpp"
#include "wearcast/io/write.hpp"
#include "wearcast/linear/aft.hpp"

namespace wearcast::cli {
namespace {

/// Whether the file is empty, or has predictions and otherwise only columns of the input.
bool holds_just_predictions(const std::string& path, const DataFiles& input) {
  if (std::error_code missing; std::filesystem::file_size(path, missing) == 0 || missing) return true;
  try {
    const std::vector<std::string> columns = DataFiles(Communicator::self(), {path}).column_names();
    const auto results = std::ranges::find(columns, "prediction");
    const auto is_input = [&](const std::string& name) {
      return find_name(input.column_names(), name).has_value();
    };
    const auto is_result = [](const std::string& name) {
      return name.starts_with("probability_") || name.starts_with("quantile_");
    };
    return results != columns.end() && std::all_of(columns.begin(), results, is_input) &&
           std::all_of(results + 1, columns.end(), is_result);
  } catch (const Error& error) {
    if (error.status() != ExitStatus::bad_input) throw;
    return false;
  }
}

std::vector<double> quantiles_wanted(const Arguments& arguments, const Pipeline& pipeline) {
  const Parameter probability{
      .name = "quantiles", .default_value = 0.0, .maximum = 0.999999, .excludes_minimum = true};
  std::vector<double> wanted;
  for (const std::string& text : arguments.list("quantiles")) {
    const double value = std::get<double>(probability.parse(text));
    if (std::ranges::count(wanted, value) == 0) wanted.push_back(value);
  }
  if (!wanted.empty() && !pipeline.candidate.family->models_lives) {
    throw input_error(
        "--quantiles needs an aft model, and this is {}. Boosting can be trained for one quantile, with "
        "--loss quantile.",
        pipeline.candidate.family->name);
  }
  return wanted;
}

std::vector<Column> result_columns(const Pipeline& pipeline, const Table& table,
                                   const std::vector<double>& quantiles) {
  const Parameters& parameters = pipeline.candidate.parameters;
  std::vector<Column> columns = prediction_columns(pipeline.problem, parameters, predict(pipeline, table));
  if (quantiles.empty()) return columns;
  const Design design = pipeline.features.apply(table);
  for (const double probability : quantiles) {
    Buffer<double> lives =
        life_quantile(std::get<LinearFit>(pipeline.learned), design, parameters, probability);
    for (double& life : lives) life = std::isfinite(life) ? life : kMissing;
    columns.push_back({fmt::format("quantile_{}", probability), std::move(lives)});
  }
  return columns;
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
  const std::vector<double> quantiles = quantiles_wanted(arguments, pipeline);
  std::vector<ColumnRequest> columns = scoring_columns(pipeline.problem, false);
  request_row_names(columns, pipeline.problem.roles, false);
  const DataFiles files = open_data(world, arguments, &pipeline.problem);
  const std::optional<Expression> filter = read_filter(arguments, files, columns);
  Table table = files.read(columns);
  check_not_input(world, out, table);
  world.together([&] {
    if (!world.is_root() || arguments.is_on("force") || holds_just_predictions(out, files)) return;
    throw input_error(
        "{} exists and holds more than predictions. Add --force to replace it, or choose another --out.",
        out);
  });

  if (filter) table = rows_of(world, table, rows_kept(world, table, filter));

  std::vector<Column> results = result_columns(pipeline, table, quantiles);
  const std::int64_t gaps = world.sum(std::ranges::count_if(results[0].values, is_missing));
  write_table(world, with_row_names(table, pipeline.problem.roles, std::move(results)), out);

  tell_each(world, unusable_notes(world, pipeline, table, RowMask(table.share.rows, 1)));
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
          .groups = {input_options(),
                     threshold_options(),
                     {"Output",
                      {{"out", "FILE", "a .csv or .h5 file"},
                       {"quantiles", "P,Q",
                        "for aft: also the lives by which these shares of such tools have failed", true},
                       {"force", "", "replace the file even if it holds something other than predictions"}}}},
          .examples =
              {"wearcast predict study/model.json new_cuts.csv --out life.csv",
               "mpirun -n 4 wearcast predict study/models/aft.json fleet --quantiles 0.1,0.9 --out life.h5"},
          .run = predict_rows};
}

}  // namespace wearcast::cli
