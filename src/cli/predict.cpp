#include <algorithm>
#include <cmath>

#include "cli/console.hpp"
#include "cli/output_folder.hpp"
#include "wearcast/core/error.hpp"
#include "wearcast/core/names.hpp"
#include "wearcast/io/write.hpp"
#include "wearcast/pipeline/model_file.hpp"

namespace wearcast::cli {
namespace {

/// Whether the file is empty, or has a last column of predictions and otherwise only columns of the input.
bool holds_just_predictions(const std::string& path, const DataFiles& input) {
  if (std::error_code missing; std::filesystem::file_size(path, missing) == 0 || missing) return true;
  try {
    const std::vector<std::string> columns = DataFiles(Communicator::self(), {path}).column_names();
    return columns.back() == "prediction" &&
           std::all_of(columns.begin(), columns.end() - 1, [&](const std::string& name) {
             return find_name(input.column_names(), name).has_value();
           });
  } catch (const Error& error) {
    if (error.status() != ExitStatus::bad_input) throw;
    return false;
  }
}

/// Returns how many there were on all ranks.
std::int64_t blank_overflows(const Communicator& world, Buffer<double>& predictions) {
  std::int64_t count = 0;
  for (double& prediction : predictions) {
    if (std::isfinite(prediction)) continue;
    prediction = kMissing;
    ++count;
  }
  return world.sum(count);
}

void predict_rows(const Communicator& world, const Arguments& arguments) {
  const std::string out = arguments.required("out");
  check_table_path(world, out);
  const Pipeline pipeline = load_model(world, arguments.model_path);
  std::vector<ColumnRequest> columns = pipeline.feature_columns();
  request_row_names(columns, pipeline.problem.roles, false);
  const DataFiles files(world, arguments.data);
  const Table table = files.read(columns);
  check_not_input(world, out, table);
  world.together([&] {
    if (!world.is_root() || arguments.is_on("force") || holds_just_predictions(out, files)) return;
    throw input_error(
        "{} exists and holds more than predictions. Add --force to replace it, or choose another --out.",
        out);
  });

  std::vector<Column> results{{.name = "prediction"}};
  results[0].values = predict(pipeline, table);
  const std::int64_t overflows = blank_overflows(world, results[0].values);
  write_table(world, with_row_names(table, pipeline.problem.roles, std::move(results)), out);

  tell_each(world, unseen_level_notes(world, pipeline, table));
  if (overflows > 0) {
    tell(world,
         fmt::format(
             "Warning: {} so far from the training data that the prediction overflows. It is left empty.",
             counted(overflows, "row") + (overflows == 1 ? " is" : " are")));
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
          .groups = {{"Output",
                      {{"out", "FILE", "a .csv or .h5 file"},
                       {"force", "", "replace the file even if it holds something other than predictions"}}}},
          .examples = {"wearcast predict study/model.json new_cuts.csv --out life.csv",
                       "mpirun -n 4 wearcast predict study/models/aft.json fleet --out life.h5"},
          .run = predict_rows};
}

}  // namespace wearcast::cli
