#include <algorithm>
#include <cmath>

#include "console.hpp"
#include "options/input.hpp"
#include "output/score_summary.hpp"
#include "training.hpp"
#include "wearcast/core/error.hpp"
#include "wearcast/core/names.hpp"
#include "wearcast/dataset/units.hpp"
#include "wearcast/selection/results.hpp"

namespace wearcast::cli {
namespace {

void check_squarable(const Communicator& world, const Table& table, const Labels& labels,
                     std::span<const double> predictions) {
  world.together([&] {
    for (std::size_t row = 0; row < predictions.size(); ++row) {
      if (labels.present[row] == 0 || std::abs(predictions[row]) < 1e140) continue;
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
                                    const Predictions& predictions, const ClassSettings& settings) {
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
      has_classes ? choose_classes(predictions, settings, problem.class_names()) : predictions[0],
      has_classes);
}

/// The errors on some of the tools.
struct Part {
  Metrics metrics;
  std::vector<std::string> tools;
};

/// Of the tools whose rows the model was trained on, and of the others. Without the first, both are empty.
struct ByTraining {
  Part training;
  Part unseen;
};

using Measure = std::function<Metrics(const RowMask&)>;

ByTraining divide_by_training(const Communicator& world, const Pipeline& pipeline, const Dataset& data,
                              const Measure& measure, const Metrics& of_all) {
  if (!pipeline.row_hashes) return {};
  const Column tools = tools_of(world, data.table, data.problem.roles);
  // Rows that a filter leaves out tell just as well whether their tool was trained on.
  const RowMask all(tools.values.size(), 1);
  std::vector<std::uint8_t> seen =
      find_training_tools(world, *pipeline.row_hashes, data.problem, data.table, tools, all);
  const bool scores_all = count_rows(world, data.labels.present) == data.table.share.total_rows;
  const std::vector<std::uint8_t> seen_in_scored =
      scores_all ? seen
                 : find_training_tools(world, *pipeline.row_hashes, data.problem, data.table, tools,
                                       data.labels.present);
  const std::vector<std::int64_t> scored = count_codes(world, tools.values, data.labels.present, seen.size());
  ByTraining parts;
  for (std::size_t tool = 0; tool < seen.size(); ++tool) {
    seen[tool] |= seen_in_scored[tool];
    if (scored[tool] > 0)
      (seen[tool] != 0 ? parts.training : parts.unseen).tools.push_back(tools.levels[tool]);
  }
  if (parts.training.tools.empty()) return {};
  if (parts.unseen.tools.empty()) return {{of_all, std::move(parts.training.tools)}};
  for (const bool trained : {true, false}) {
    RowMask rows = data.labels.present;
    for (std::size_t row = 0; row < rows.size(); ++row)
      rows[row] = (seen[static_cast<std::size_t>(tools.values[row])] != 0) == trained ? rows[row] : 0;
    (trained ? parts.training : parts.unseen).metrics = measure(rows);
  }
  return parts;
}

/// All that `evaluate` has found.
struct Evaluation {
  Metrics metrics;
  ByTraining parts;
  std::vector<ToolErrors> tools;
  table_flags::Counts flags;
};

Json report_json(const Evaluation& found, const Dataset& data) {
  const RowCounts& counts = data.labels.counts;
  Json json = json_of(found.metrics, data.problem);
  json.update({{"scored_rows", scored_rows(counts)},
               {"filtered", counts.filtered},
               {"unlabelled", counts.unlabelled},
               {"censored", counts.censored},
               {"flagged", found.flags.rows},
               {"flags", Json::object()},
               {"training_tools", found.parts.training.tools}});
  for (const auto& [flag, rows] : found.flags.by_flag) json["flags"][flag] = rows;
  if (const auto& [training, unseen] = found.parts; !training.tools.empty()) {
    json["on_training_tools"] = json_of(training.metrics, data.problem);
    json["on_unseen_tools"] = unseen.tools.empty() ? Json() : json_of(unseen.metrics, data.problem);
  }
  for (const ToolErrors& tool : found.tools) {
    Json& own = json["by_tool"].emplace_back(Json{{"tool", tool.tool}, {"rows", tool.rows}});
    for (const auto& [name, value] : tool.scores.values) own[name] = value;
  }
  return json;
}

std::string report_text(const Evaluation& found, const Dataset& data) {
  const auto section = [&](const char* kind, const Metrics& metrics, const std::string& remark) {
    return fmt::format("{} in {} on {}{}:\n\n{}", kind, data.problem.terms.label.title(),
                       counted(metrics.rows, "row"), remark, metrics_summary(metrics, data.problem));
  };
  const auto& [training, unseen] = found.parts;
  std::string text;
  if (training.tools.empty()) text = section("Errors", found.metrics, "");
  if (!unseen.tools.empty())
    text = section("Errors", unseen.metrics, " of " + counted(std::ssize(unseen.tools), "other tool")) + '\n';
  if (!training.tools.empty())
    text += section("Training errors", training.metrics, " of tools that the model was trained on");
  if (data.labels.counts.censored > 0) text += '\n' + censoring_remark(found.metrics);
  return text + (found.tools.empty() ? "" : '\n' + tools_summary(found.tools));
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
  if (const auto constant = pipeline.constant_warning()) tell(world, constant->text);
  tell_label_counts(world, problem, data.labels.counts);
  tell_each(world, input_warnings(world, pipeline, data.table, data.labels.failed));
}

void evaluate_model(const Communicator& world, const Arguments& arguments) {
  const Pipeline pipeline = load_for_scoring(world, arguments);
  const DataFiles files = open_data(world, arguments, &pipeline.problem);
  Problem problem = problem_for_scoring(pipeline, arguments, files);
  const LifeLeft left = life_left(arguments, files, problem);
  check_ends_known(problem, files, left);
  std::vector<ColumnRequest> columns = scoring_columns(problem, true);
  request_flag_columns(columns, pipeline, problem);
  Table table = read_rows(arguments, files, columns, true, problem);
  const Warnings notes = prepare_rows(world, problem, true, left, table);
  check_and_flag(world, arguments, pipeline, problem, {}, table);
  const Labels labels = read_labels(world, table, problem);
  if (labels.counts.failed == 0) throw input_error("Every row is censored, so no error is known.");
  const Dataset data{problem, table, labels};
  const Predictions predictions = predict(pipeline, table, &labels.present);
  check_squarable(world, table, labels, predictions[0]);

  const auto settings = pipeline.candidate.settings<ClassSettings>();
  const bool of_lives =
      problem.has_events() || problem.remaining() != nullptr || pipeline.candidate.traits().models_lives;
  const Scoring scoring{.censoring = censoring_of(world, data, labels.present),
                        .quantile = pipeline.candidate.traits().quantile,
                        .phm08 = of_lives || arguments.is_on("json"),
                        .concordance_rows = of_lives ? 1 << 17 : 0,
                        .exact_points = 1 << 21};
  const Measure measure = [&](const RowMask& rows) {
    Metrics metrics = measure_errors(world, data, predictions, settings, rows, scoring).metrics(scoring);
    if (pipeline.interval && metrics.rows > 0) {
      std::ranges::move(
          interval_scores(world, *pipeline.interval, labels, rows, predictions[0], scoring.censoring).values,
          std::back_inserter(metrics.scores.values));
    }
    return metrics;
  };
  const Metrics of_all = measure(labels.present);
  const Evaluation found{
      of_all, divide_by_training(world, pipeline, data, measure, of_all),
      tool_errors(world, data, predictions, settings),
      table_flags::count(world, table_flags::finish(world, pipeline, table, predictions[0]), labels.present)};

  tell_each(world, notes);
  tell_differences(world, pipeline, data);
  if (found.flags.rows > 0) tell(world, found.flags.warning());
  if (const std::vector<std::string>& trained = found.parts.training.tools; !trained.empty()) {
    tell(
        world,
        fmt::format(
            "Warning: the model was trained on the rows of {}{}. Its errors on new tools are usually larger.",
            found.tools.empty() ? "this data" : counted(std::ssize(trained), "tool") + " here: ",
            found.tools.empty() ? "" : list_names(trained)));
  }
  print(world, arguments.is_on("json") ? to_text(report_json(found, data)) : report_text(found, data));
}

}  // namespace

Command evaluate_command() {
  OptionGroup roles = role_options();
  roles.options.insert(roles.options.end(), {remaining_option(), unusual_inputs_option()});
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
