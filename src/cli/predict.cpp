#include <cmath>

#include "cli/command.hpp"
#include "cli/console.hpp"
#include "wearcast/core/error.hpp"
#include "wearcast/core/names.hpp"
#include "wearcast/io/write.hpp"
#include "wearcast/pipeline/model_file.hpp"

namespace wearcast::cli {
namespace {

/// Predictions may replace earlier predictions unasked, but never data.
void check_replaceable(const Communicator& world, const std::string& out, const Table& input, bool force) {
  bool exists = false;
  world.together([&] {
    std::error_code ignored;
    exists = world.is_root() && std::filesystem::file_size(out, ignored) > 0 && !ignored;
    for (const SourceFile& file : input.files) {
      if (exists && std::filesystem::equivalent(file.path, out, ignored)) {
        throw input_error("--out {} is one of the input files. Choose another name.", out);
      }
    }
    if (!exists || force) return;
    try {
      if (DataFiles(Communicator::self(), {out}).column_names().back() == "prediction") return;
    } catch (const Error& error) {
      if (error.status() != ExitStatus::bad_input) throw;
    }
    throw input_error(
        "{} exists and does not hold predictions. Add --force to replace it, or choose another --out.", out);
  });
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
  const Table table = DataFiles(world, arguments.data).read(columns);
  check_replaceable(world, out, table, arguments.is_on("force"));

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
