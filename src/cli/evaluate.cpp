#include <cmath>

#include "cli/console.hpp"
#include "cli/input.hpp"
#include "cli/score_summary.hpp"
#include "cli/training.hpp"
#include "wearcast/core/error.hpp"
#include "wearcast/core/names.hpp"
#include "wearcast/selection/results.hpp"

namespace wearcast::cli {
namespace {

void check_squarable(const Communicator& world, const Table& table, const Labels& labels,
                     std::span<const double> predictions) {
  world.together([&] {
    for (std::size_t row = 0; row < predictions.size(); ++row) {
      if (labels.failed[row] == 0 || std::abs(predictions[row]) < 1e140) continue;
      throw input_error(
          "{}: the row is so far from the training data that its prediction overflows, or has no value.",
          table.locate(row));
    }
  });
}

void evaluate_model(const Communicator& world, const Arguments& arguments) {
  const Pipeline pipeline = load_for_scoring(world, arguments);
  Problem problem = pipeline.problem;
  std::vector<ColumnRequest> columns = scoring_columns(problem, true);
  const DataFiles files = open_data(world, arguments, &problem);
  if (arguments.text("where")) request_row_names(columns, {problem.roles.group}, false);
  problem.where = read_filter(arguments, files, columns);
  const Table table = files.read(columns);
  const Labels labels = read_labels(world, table, problem);
  if (labels.counts.failed == 0) throw input_error("Every row is censored, so no error is known.");
  const Predictions predictions = predict(pipeline, table, &labels.failed);
  check_squarable(world, table, labels, predictions[0]);
  const Parameters& parameters = pipeline.candidate.parameters;
  const Scoring scoring{.quantile = predicted_quantile(parameters), .exact_points = 1 << 21};
  const Metrics metrics =
      measure_errors(world, problem, labels, predictions, parameters, labels.present, scoring)
          .metrics(scoring);

  if (pipeline.problem.where && !problem.where) {
    tell(world, fmt::format("The model was trained where {}. Without --where, these scores are of all rows.",
                            pipeline.problem.where->to_string()));
  }
  if (!problem.roles.weight.empty() && !labels.weights)
    tell(world, fmt::format("There is no column \"{}\", so all rows weigh the same.", problem.roles.weight));
  tell_label_counts(world, problem, labels.counts);
  tell_each(world, unusable_notes(world, pipeline, table, labels.failed));
  if (arguments.is_on("json")) {
    Json json = json_of(metrics, problem);
    json.update({{"scored_rows", scored_rows(labels.counts)},
                 {"filtered", labels.counts.filtered},
                 {"unlabelled", labels.counts.unlabelled},
                 {"censored", labels.counts.censored}});
    print(world, to_text(json));
  } else {
    print(world,
          fmt::format("Errors in {} on {}{}:\n\n{}", pipeline.problem.terms.label.title(),
                      counted(metrics.rows, "row"), labels.counts.censored > 0 ? ", failed tools only" : "",
                      metrics_summary(metrics, problem)));
  }
}

}  // namespace

Command evaluate_command() {
  return {.name = "evaluate",
          .summary = "Measure a model's errors on labelled rows",
          .usage = "MODEL DATA... [--json]",
          .takes_model = true,
          .takes_data = true,
          .groups = {input_options(), threshold_options(), {"Output", {{"json", "", "print JSON"}}}},
          .examples = {"wearcast evaluate study/model.json new_tools.csv",
                       "wearcast evaluate study other_fleet --json"},
          .run = evaluate_model};
}

}  // namespace wearcast::cli
