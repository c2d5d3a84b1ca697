#include <cmath>

#include "cli/console.hpp"
#include "cli/summary.hpp"
#include "cli/training.hpp"
#include "wearcast/core/error.hpp"
#include "wearcast/core/names.hpp"
#include "wearcast/pipeline/model_file.hpp"
#include "wearcast/selection/results.hpp"

namespace wearcast::cli {
namespace {

void check_squarable(const Communicator& world, const Table& table, const Labels& labels,
                     std::span<const double> predictions) {
  world.together([&] {
    for (std::size_t row = 0; row < predictions.size(); ++row) {
      if (labels.failed[row] == 0 || std::abs(predictions[row]) < 1e140) continue;
      throw input_error("{}: the row is so far from the training data that its prediction overflows.",
                        table.locate(row));
    }
  });
}

void evaluate_model(const Communicator& world, const Arguments& arguments) {
  const Pipeline pipeline = load_model(world, arguments.model_path);
  std::vector<ColumnRequest> columns = pipeline.feature_columns();
  request_labels(columns, pipeline.problem);
  const Table table = DataFiles(world, arguments.data).read(columns);
  const Labels labels = read_labels(world, table, pipeline.problem);
  if (labels.counts.failed == 0) throw input_error("Every row is censored, so no error is known.");
  const Buffer<double> predictions = predict(pipeline, table);
  check_squarable(world, table, labels, predictions);
  const Metrics metrics = measure_errors(world, labels, predictions, labels.present).metrics();

  tell_label_counts(world, pipeline.problem, labels.counts);
  tell_each(world, unseen_level_notes(world, pipeline, table));
  if (arguments.is_on("json")) {
    Json json = json_of(metrics);
    json.update({{"scored_rows", scored_rows(labels.counts)},
                 {"unlabelled", labels.counts.unlabelled},
                 {"censored", labels.counts.censored}});
    print(world, to_text(json));
  } else {
    print(world,
          fmt::format("Errors in {} on {}{}:\n\n{}", pipeline.problem.terms.label.title(),
                      counted(metrics.rows, "row"), labels.counts.censored > 0 ? ", failed tools only" : "",
                      metrics_summary(metrics)));
  }
}

}  // namespace

Command evaluate_command() {
  return {.name = "evaluate",
          .summary = "Measure a model's errors on labelled rows",
          .usage = "MODEL DATA... [--json]",
          .takes_model = true,
          .takes_data = true,
          .groups = {{"Output", {{"json", "", "print JSON"}}}},
          .examples = {"wearcast evaluate study/model.json new_tools.csv",
                       "wearcast evaluate study other_fleet --json"},
          .run = evaluate_model};
}

}  // namespace wearcast::cli
