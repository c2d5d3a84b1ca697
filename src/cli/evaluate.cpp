#include <cmath>

#include "cli/console.hpp"
#include "cli/input.hpp"
#include "cli/score_summary.hpp"
#include "cli/training.hpp"
#include "wearcast/core/error.hpp"
#include "wearcast/core/names.hpp"
#include "wearcast/pipeline/units.hpp"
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

void check_ends_known(const Problem& problem, const DataFiles& files, const LifeLeft& left) {
  const Expression* call = problem.remaining();
  if (call == nullptr || call->argument("until") != nullptr || left.given()) return;
  if (!problem.roles.event.empty() && find_name(files.column_names(), problem.roles.event)) return;
  throw input_error(
      "{} would take tools that are still running for dead. Give the life left after each tool's last row "
      "with --remaining FILE or "
      "COLUMN, mark the failed tools with --event, or write --remaining 0 if all failed.",
      call->to_string());
}

/// None unless the data tells the tools apart.
std::vector<ToolErrors> tool_errors(const Communicator& world, const Dataset& data,
                                    const Predictions& predictions, const Parameters& parameters) {
  const auto& [problem, table, labels] = data;
  const std::vector<std::string>& group = problem.roles.group;
  const auto is_there = [&table = table](const std::string& name) { return table.find(name) != nullptr; };
  if (group.empty() ? table.files.size() < 2 || problem.roles.one_series
                    : !std::ranges::all_of(group, is_there))
    return {};
  const Column tools = group.empty() ? units_by_file(world, table, labels.failed)
                                     : units_by_columns(world, table, labels.failed, group, true);
  const bool has_classes = problem.class_count() > 0;
  return errors_by_tool(
      world, table.share, tools, labels,
      has_classes ? choose_classes(predictions, parameters, problem.class_names()) : predictions[0],
      has_classes);
}

Json report_json(const Metrics& metrics, const Dataset& data, const std::vector<ToolErrors>& tools) {
  const RowCounts& counts = data.labels.counts;
  Json json = json_of(metrics, data.problem);
  json.update({{"scored_rows", scored_rows(counts)},
               {"filtered", counts.filtered},
               {"unlabelled", counts.unlabelled},
               {"censored", counts.censored}});
  for (const ToolErrors& tool : tools) {
    Json& own = json["by_tool"].emplace_back(Json{{"tool", tool.tool}, {"rows", tool.rows}});
    for (const auto& [name, value] : tool.scores.values) own[name] = value;
  }
  return json;
}

void tell_differences(const Communicator& world, const Pipeline& pipeline, const Dataset& data) {
  const Problem& problem = data.problem;
  if (pipeline.problem.where && !problem.where) {
    tell(world, fmt::format("The model was trained where {}. Without --where, these scores are of all rows.",
                            pipeline.problem.where->to_string()));
  }
  if (pipeline.problem.per_group != problem.per_group && problem.per_group.empty())
    tell(world,
         fmt::format("The model was trained with --per-group {}. Without it, these scores are of all rows.",
                     pipeline.problem.per_group));
  if (!problem.roles.weight.empty() && !data.labels.weights)
    tell(world, fmt::format("There is no column \"{}\", so all rows weigh the same.", problem.roles.weight));
  tell_label_counts(world, problem, data.labels.counts);
  tell_each(world, unusable_notes(world, pipeline, data.table, data.labels.failed));
}

void evaluate_model(const Communicator& world, const Arguments& arguments) {
  const Pipeline pipeline = load_for_scoring(world, arguments);
  const DataFiles files = open_data(world, arguments, &pipeline.problem);
  Problem problem = problem_for_scoring(pipeline, arguments, files);
  const LifeLeft left = life_left(arguments, files, problem);
  if (left.given()) problem.roles.event.clear();
  check_ends_known(problem, files, left);
  std::vector<ColumnRequest> columns = scoring_columns(problem, true);
  request_row_names(columns, {problem.roles.group}, false);
  Table table = read_rows(arguments, files, columns, true, problem);
  const std::vector<std::string> notes = prepare_rows(world, problem, true, left, table);
  const Labels labels = read_labels(world, table, problem);
  if (labels.counts.failed == 0) throw input_error("Every row is censored, so no error is known.");
  const Dataset data{problem, table, labels};
  const Predictions predictions = predict(pipeline, table, &labels.present);
  check_squarable(world, table, labels, predictions[0]);

  const Parameters& parameters = pipeline.candidate.parameters;
  const bool of_lives =
      problem.has_events() || problem.remaining() != nullptr || pipeline.candidate.models_lives();
  Scoring scoring{.quantile = predicted_quantile(parameters),
                  .phm08 = of_lives || arguments.is_on("json"),
                  .concordance_rows = of_lives ? 1 << 17 : 0,
                  .exact_points = 1 << 21};
  if (labels.counts.censored > 0) scoring.censoring.emplace(world, table.share, labels, labels.present);
  Metrics metrics =
      measure_errors(world, data, predictions, parameters, labels.present, scoring).metrics(scoring);
  if (pipeline.interval)
    std::ranges::move(interval_scores(world, *pipeline.interval, labels, predictions[0]).values,
                      std::back_inserter(metrics.scores.values));
  const std::vector<ToolErrors> tools = tool_errors(world, data, predictions, parameters);

  tell_each(world, notes);
  tell_differences(world, pipeline, data);
  if (arguments.is_on("json")) return print(world, to_text(report_json(metrics, data, tools)));
  print(world,
        fmt::format("Errors in {} on {}{}:\n\n{}{}", problem.terms.label.title(),
                    counted(metrics.rows, "row"), labels.counts.censored > 0 ? ", failed tools only" : "",
                    metrics_summary(metrics, problem), tools.empty() ? "" : '\n' + tools_summary(tools)));
}

}  // namespace

Command evaluate_command() {
  OptionGroup roles = role_options();
  roles.options.insert(
      roles.options.end(),
      {{"event", "COLUMN", "1 where the failure was seen, and else 0 [the model's]"}, remaining_option()});
  return {.name = "evaluate",
          .summary = "Measure a model's errors on labelled rows",
          .usage = "MODEL DATA... [--json]",
          .takes_model = true,
          .takes_data = true,
          .groups = {roles, input_options(), threshold_options(), {"Output", {{"json", "", "print JSON"}}}},
          .examples = {"wearcast evaluate study/model.json new_tools.csv",
                       "wearcast evaluate study other_fleet --json",
                       "wearcast evaluate study running.csv --remaining lives.txt --per-group last"},
          .run = evaluate_model};
}

}  // namespace wearcast::cli
