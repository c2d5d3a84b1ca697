#include <algorithm>

#include "console.hpp"
#include "options/input.hpp"
#include "options/scoring.hpp"
#include "output/output_folder.hpp"
#include "wearcast/dataset/resets.hpp"
#include "wearcast/io/write.hpp"

namespace wearcast::cli {
namespace {

/// Whether the file is empty, or has predictions and otherwise only columns of the input.
bool holds_just_predictions(const std::string& path, const DataFiles& input) {
  if (std::error_code missing; std::filesystem::file_size(path, missing) == 0 || missing) return true;
  try {
    const std::vector<std::string> columns = DataFiles(Communicator::self(), {path}).column_names();
    const auto results = std::ranges::find_if(columns, [](const std::string& name) {
      return name == "prediction" || name == "score" ||
             (name.starts_with("prediction_") && name.ends_with("_1"));
    });
    const auto is_input = [&](const std::string& name) {
      return name == "file" || resets_named(name) || find_name(input.column_names(), name).has_value();
    };
    return results != columns.end() && std::all_of(columns.begin(), results, is_input) &&
           std::all_of(results + 1, columns.end(), is_further_result);
  } catch (const Error& error) {
    if (error.status() != ExitStatus::bad_input) throw;
    return false;
  }
}

void run_predict(const Communicator& world, const Arguments& arguments) {
  const std::string out = arguments.required("out");
  check_table_path(world, out);
  const Pipeline model = load_for_scoring(world, arguments);
  Context context = console_context(world);
  // Warnings about the predictions wait until those are written.
  Warnings deferred;
  PredictOptions options = prediction_wanted(arguments);
  options.check_input = [&](const DataFiles& files, const Table& table) {
    Table inputs{.files = table.files};
    for (const std::string& path : files.raw_files()) inputs.files.push_back({path});
    check_not_input(world, out, inputs);
    world.together([&] {
      if (!world.is_root() || arguments.is_on("force") || holds_just_predictions(out, files)) return;
      throw input_error(
          "{} exists and holds more than predictions. Add --force to replace it, or choose another --out.",
          out);
    });
    context.warn = [&](const Warning& warning) { deferred.push_back(warning); };
  };
  const Table predictions = predict(model, data_source(arguments), options, context);
  write_table(world, predictions, out);
  for (const Warning& warning : deferred) tell(world, warning.text);
  tell(world,
       fmt::format("Wrote {} to {}.",
                   model.problem.task == Task::anomaly ? counted(predictions.share.total_rows, "score")
                                                       : counted(predictions.share.total_rows, "prediction") +
                                                             " of " + model.problem.terms.label.title(),
                   out));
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
                      {{"out", "FILE", "a .csv, .h5 or .parquet file"},
                       unusual_inputs_option(),
                       {"force", "", "replace the file even if it holds something other than predictions"}}}},
          .examples =
              {"wearcast predict study/model.json new_cuts.csv --out life.csv",
               "mpirun -n 4 wearcast predict study/models/aft.json fleet --quantiles 0.1,0.9 --out life.h5"},
          .run = run_predict};
}

}  // namespace wearcast::cli
