#include "wearcast/frontend/scorer_options.hpp"

#include <limits>

#include "wearcast/dataset/resets.hpp"
#include "wearcast/dataset/tools.hpp"
#include "wearcast/frontend/file_options.hpp"
#include "wearcast/frontend/scoring_options.hpp"
#include "wearcast/stream/replay.hpp"

namespace wearcast::frontend {

namespace {

Parameter most_tools() {
  return {.name = "max-tools",
          .default_value = static_cast<std::int64_t>(stream::ScoringOptions().most_tools),
          .help =
              "the most tools to remember for each partition. Beyond that, the tool that has been silent "
              "longest is forgotten",
          .minimum = 1};
}

stream::AlertOptions alerts_wanted(const Arguments& arguments) {
  const auto threshold = [&](const std::string& name) {
    const Parameter parameter{
        .name = name, .default_value = 0.0, .minimum = -std::numeric_limits<double>::infinity()};
    return arguments.text(name) ? std::optional(std::get<double>(arguments.value(parameter))) : std::nullopt;
  };
  return {threshold("alert-below"), threshold("alert-above"), arguments.text("alert-on").value_or("")};
}

/// With `has_failure_times`, the scorer follows the marks that stand for a table of failures.
void take_event(const std::string& event, Problem& problem) {
  Roles& roles = problem.roles;
  const bool is_none = lower_case(event) == "none";
  const bool has_lives = problem.remaining() != nullptr;
  if (same_name(event, stream::kFailureMarks) &&
      (roles.has_failure_times || (roles.event.empty() && !has_lives))) {
    roles.has_failure_times = true;
    return;
  }
  if (roles.has_failure_times && !is_none && !has_lives)
    throw input_error("[[event]]: this model takes its failures from a column \"{}\". Give \"{}\" that name.",
                      stream::kFailureMarks, event);
  roles.has_failure_times = false;
  roles.event = is_none ? "" : event;
}

/// Unlike the commands that read files, it has no columns to check the names against.
void take_roles(const Arguments& arguments, Problem& problem) {
  Roles& roles = problem.roles;
  if (const std::vector<std::string> group = arguments.list("group"); !group.empty()) {
    roles.group = group;
    roles.one_series = false;
    settle_one_series(roles, {});
  }
  roles.order = arguments.text("order").value_or(roles.order);
  if (const auto event = arguments.text("event")) take_event(*event, problem);
  override_sampling(roles_wanted(arguments).resample, problem);
}

}  // namespace

OptionGroup alert_options() {
  return {
      "Alerts",
      {{"alert-below", "X",
        "raise an alert, once per tool, when the prediction falls below this, as remaining life does. With "
        "--limit, it is a number of steps"},
       {"alert-above", "X",
        "raise an alert, once per tool, when the prediction rises above this, as wear does"},
       {"alert-on", "WORD",
        "the value that alerts are based on: any column of the predictions, or interval for the cautious end "
        "of the prediction interval [prediction, or with two classes the probability of the positive one]"}}};
}

Option most_tools_option() { return option_of(most_tools()); }

stream::ScoringOptions scorer_wanted(const Arguments& arguments, Pipeline& model) {
  take_roles(arguments, model.problem);
  return {.reading = read_options(arguments),
          .extras = checked_extras(model, prediction_wanted(arguments)),
          .alerts = alerts_wanted(arguments),
          .most_tools = static_cast<std::size_t>(std::get<std::int64_t>(arguments.value(most_tools())))};
}

Table read_history(DataSource source, const Pipeline& model, const stream::ScoringOptions& options,
                   const Context& context) {
  Problem problem = model.problem;
  const DataFiles files = open_data(source, context, &problem);
  Table table = read_with_resets(files, stream::record_columns(model, options), problem.roles);
  if (usual_group(files).empty()) name_files_as_tools(context.comm, problem.roles, table);
  return table;
}

}  // namespace wearcast::frontend
