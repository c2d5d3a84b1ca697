#include "options/input.hpp"

#include <algorithm>
#include <tuple>

#include "options/file.hpp"
#include "wearcast/core/error.hpp"
#include "wearcast/core/names.hpp"
#include "wearcast/dataset/classes.hpp"
#include "wearcast/pipeline/model_file.hpp"

namespace wearcast::cli {
namespace {

/// The last two.
std::span<const Parameter> threshold_parameters() {
  return std::span(parameters_of<ClassSettings>()).last(2);
}

}  // namespace

OptionGroup input_options() {
  OptionGroup group{
      "Input",
      {{"where", "CONDITION",
        "take only the rows in which this holds, as in 'tool != 3 & material == \"steel\"'"},
       {"per-group", "WORD",
        "then take just the first or the last row of each tool. History terms still see all rows"}}};
  std::ranges::move(file_options().options, std::back_inserter(group.options));
  return group;
}

Option remaining_option() {
  return {"remaining", "FILE|COLUMN|X",
          "for a remaining() label: the life left after each tool's last row. 0 says that all failed there"};
}

Table read_rows(const Arguments& arguments, const DataFiles& files, std::vector<ColumnRequest> requests,
                bool with_labels, Problem& problem) {
  problem.where.reset();
  if (const auto text = arguments.text("where")) problem.where = define_filter(files, *text);
  problem.per_group = std::get<std::string>(
      arguments.value({.name = "per-group", .default_value = "", .choices = {"first", "last"}}));
  const Roles& roles = problem.roles;
  if (follows_tools(problem, with_labels)) {
    request_row_names(requests, roles, true);
    request_life_ends(requests, problem);
    for (ColumnRequest& request : requests)
      request.required = request.required || request.name == roles.order ||
                         std::ranges::count(roles.group, request.name) > 0;
  } else if (problem.where) {
    request_row_names(requests, {roles.group}, false);
  }
  if (with_labels) {
    if (const std::string column = life_left(arguments, files, problem).column; !column.empty())
      request_column(requests, {column, ColumnKind::number});
  }
  // Last, so that the other columns' types do not depend on it.
  if (problem.where) request_inputs(requests, *problem.where, ColumnKind::inferred);
  return files.read(requests);
}

LifeLeft life_left(const Arguments& arguments, const DataFiles& files, const Problem& problem) {
  const auto text = arguments.text("remaining");
  if (!text) return {};
  if (problem.remaining() == nullptr)
    throw input_error("--remaining is for a label made with remaining(), and this one is {}.",
                      problem.terms.label.title());
  if (arguments.text("event") && !problem.roles.event.empty())
    throw input_error("--remaining and --event both say how the tools end. Give one of them.");
  if (const auto column = find_name(files.column_names(), *text))
    return {.column = files.column_names()[*column]};
  const Parameter life{
      .name = "remaining", .default_value = 0.0, .minimum = -std::numeric_limits<double>::infinity()};
  if (const auto number = life.try_parse(*text)) return {.number = std::get<double>(*number)};
  // The same locale wrote it, but its layout is its own.
  return {.file = *text,
          .options = {.decimal_mark = files.options().decimal_mark, .encoding = files.options().encoding}};
}

OptionGroup role_options() {
  return {"Columns",
          {{"group", "A[,B]",
            "the columns that identify one tool's run, or none for one series [the model's]", true},
           {"order", "COLUMN", "a row's time [the model's]"},
           {"event", "COLUMN",
            "1 where a failure was seen, and else 0, or none if no tool in the data has been replaced [the "
            "model's]"},
           {"resample", "STEP",
            "history terms see a row at each such step of the order or, with none, every row whatever its "
            "rate [the model's]"}}};
}

Problem problem_for_scoring(const Pipeline& pipeline, const Arguments& arguments, const DataFiles& files) {
  Roles given{arguments.list("group"), arguments.text("order").value_or(""),
              arguments.text("event").value_or("")};
  Problem problem = pipeline.problem;
  if (lower_case(given.event) == "none" && !find_name(files.column_names(), "none"))
    problem.roles.event = given.event = "";
  // A configuration for training names it too, and new data need not have it.
  if (same_name(given.event, problem.roles.event)) given.event.clear();
  resolve_roles(files, given);
  if (arguments.text("group"))
    std::tie(problem.roles.group, problem.roles.one_series) = std::tie(given.group, given.one_series);
  // Its training files were one tool each, and these need not be.
  if (problem.roles.group.empty() && !problem.roles.one_series && follows_tools(problem, true))
    problem.roles.group = usual_group(files);
  if (!given.order.empty()) problem.roles.order = given.order;
  if (!given.event.empty()) problem.roles.event = given.event;
  std::vector<ColumnRequest> life_ends;
  request_life_ends(life_ends, problem);
  if (!life_ends.empty() && life_ends[0].required && !find_name(files.column_names(), problem.roles.event)) {
    throw input_error(
        "The model's history terms start again after each failure, and {} has no column \"{}\" to mark "
        "those. Name "
        "that column with --event, or write --event none if no tool in the data has been replaced.",
        files.first_path(), problem.roles.event);
  }
  override_sampling(arguments, problem);
  return problem;
}

void override_sampling(const Arguments& arguments, Problem& problem) {
  if (!arguments.text("resample")) return;
  const ParameterValue step = arguments.value(
      {.name = "resample", .default_value = 0.0, .excludes_minimum = true, .choices = {"none"}});
  problem.sampling.reset();
  problem.resample = std::holds_alternative<double>(step) ? std::get<double>(step) : 0;
  if (problem.resample > 0 && problem.roles.order.empty()) throw input_error("--resample needs --order.");
}

Option unusual_inputs_option() {
  return {"allow-unusual-inputs", "",
          "score the rows even if a column that the model uses is wholly empty, or wholly far from its "
          "training range"};
}

void check_and_flag(const Communicator& world, const Arguments& arguments, const Pipeline& pipeline,
                    const Problem& problem, const Extras& extras, Table& table) {
  if (!arguments.is_on("allow-unusual-inputs")) check_inputs(world, pipeline, problem, table);
  table_flags::prepare(world, pipeline, problem, extras, table);
}

void request_flag_columns(std::vector<ColumnRequest>& requests, const Pipeline& pipeline,
                          const Problem& problem) {
  request_row_names(requests, problem.roles, false);
  request_age_columns(requests, problem, pipeline.supported_age);
}

OptionGroup threshold_options() {
  OptionGroup group{"Classes"};
  for (const Parameter& parameter : threshold_parameters())
    group.options.emplace_back(option_of(parameter, "the model's")).decides = "the predicted class";
  return group;
}

Pipeline load_for_scoring(const Communicator& world, const Arguments& arguments) {
  Pipeline pipeline = load_model(world, arguments.model_path);
  Candidate& candidate = pipeline.candidate;
  for (const Parameter& parameter : threshold_parameters()) {
    if (!arguments.text(parameter.name)) continue;
    candidate.parameters.set("thresholds", "none").set(parameter.name, arguments.value(parameter));
    const std::size_t classes = pipeline.problem.class_count();
    if (classes == 0 || (classes > 2 && parameter.name == "threshold")) {
      throw input_error("--{} is for models of {}classes, and this one has {}.", parameter.name,
                        classes == 0 ? "" : "two ", classes == 0 ? "none" : std::to_string(classes));
    }
    candidate.settings<ClassSettings>().check(pipeline.problem.class_names());
  }
  return pipeline;
}

}  // namespace wearcast::cli
