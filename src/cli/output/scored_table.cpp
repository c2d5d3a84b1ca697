#include "output/scored_table.hpp"

#include <algorithm>

#include "console.hpp"
#include "output/output_folder.hpp"
#include "wearcast/dataset/resets.hpp"
#include "wearcast/frontend/scoring_options.hpp"
#include "wearcast/io/write.hpp"
#include "wearcast/pipeline/model_file.hpp"

namespace wearcast::cli {
namespace {

/// Whether the file is empty, or has predictions and otherwise only columns of the input.
bool holds_just_predictions(const std::string& path, const DataFiles& input) {
  if (std::error_code missing; std::filesystem::file_size(path, missing) == 0 || missing) return true;
  try {
    const std::vector<std::string> columns = DataFiles(Communicator::self(), {path}).column_names();
    const auto results = std::ranges::find_if(columns, [](const std::string& name) {
      return name == "prediction" || name == "base" || name == "score" ||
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

}  // namespace

OptionGroup scored_table_options() {
  return {"Output",
          {{"out", "FILE", "a .csv, .h5 or .parquet file"},
           {"force", "", "replace the file even if it holds something other than predictions"}}};
}

WrittenTable write_scored_table(const Communicator& world, const Arguments& arguments,
                                const ScoreTable& score) {
  const std::string out = arguments.required("out");
  check_table_path(world, out);
  Pipeline model = changed_as_wanted(load_model(world, arguments.model_path), arguments);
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
  const Table predictions = score(model, options, context);
  write_table(world, predictions, out);
  for (const Warning& warning : deferred) tell(world, warning.text);
  return {std::move(model), predictions.share.total_rows};
}

}  // namespace wearcast::cli
