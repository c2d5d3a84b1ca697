#include <algorithm>
#include <limits>

#include "commands/live.hpp"
#include "options/file.hpp"
#include "options/input.hpp"
#include "options/scoring.hpp"
#include "wearcast/core/error.hpp"
#include "wearcast/core/names.hpp"
#include "wearcast/stream/score.hpp"

namespace wearcast::cli {
namespace {

Parameter most_tools() {
  return {.name = "max-tools",
          .default_value = static_cast<std::int64_t>(stream::ScoringOptions().most_tools),
          .help = "tools held for each partition; past it, the one silent longest loses its windows",
          .minimum = 1};
}

Parameter report_every() {
  return {.name = "report-every",
          .default_value = stream::ScoringOptions().report_seconds,
          .help = "seconds between lines of rate, lag, rejects and alerts; 0 is off"};
}

Parameter commit_every() {
  return {.name = "commit-every",
          .default_value = stream::GroupOptions().commit_seconds,
          .help = "seconds between saves of the state and commits of its offsets"};
}

OptionGroup scorer_topic_options() {
  return kafka_options(
      {{"input-topic", "TOPIC", "the records, as JSON objects or lines of CSV, keyed by tool"},
       {"predictions-topic", "TOPIC", "a prediction for each record [INPUT-predictions]"},
       {"alerts-topic", "TOPIC", "the alerts [INPUT-alerts]"},
       {"rejects-topic", "TOPIC", "records that were not scored, with the reason [INPUT-rejects]"},
       {"state-topic", "TOPIC", "each partition's windows and alerts, with their offset [INPUT-state]"},
       {"consumer-group", "NAME", "scorers of one group share the partitions [wearcast-PREDICTIONS]"},
       option_of(commit_every()),
       {"stop-at-end", "", "exit once all records that are there have been scored"}});
}

/// Filters are left out, since every record gets an answer.
OptionGroup reading_options() {
  OptionGroup group{"Records and --history"};
  group.options = {{"columns", "A,B", "the columns of CSV records that come without a header", true},
                   {"history", "DATA", "the earlier rows of tools that are already in use", true}};
  for (const Option& option : input_options().options) {
    if (option.name != "where" && option.name != "per-group") group.options.push_back(option);
  }
  return group;
}

stream::RecordFormat record_format(const Arguments& arguments) {
  const ReadOptions read = read_options(arguments);
  stream::RecordFormat format{
      .missing = read.missing, .time_zone = read.time_zone, .encoding = read.encoding};
  format.separator = read.separator;
  format.date_order = read.date_order;
  if (read.decimal_mark) format.decimal_comma = read.decimal_mark == ',';
  for (const std::string& names : arguments.all("columns"))
    std::ranges::move(split_list(names), std::back_inserter(format.columns));
  return format;
}

stream::AlertOptions alerts_wanted(const Arguments& arguments) {
  const auto threshold = [&](const std::string& name) {
    const Parameter parameter{
        .name = name, .default_value = 0.0, .minimum = -std::numeric_limits<double>::infinity()};
    return arguments.text(name) ? std::optional(std::get<double>(arguments.value(parameter))) : std::nullopt;
  };
  stream::AlertOptions alerts{threshold("alert-below"), threshold("alert-above"),
                              arguments.text("alert-on").value_or("")};
  if (!alerts.on.empty() && !alerts.below && !alerts.above)
    throw input_error("--alert-on needs --alert-below or --alert-above.");
  return alerts;
}

stream::GroupOptions group_wanted(const Arguments& arguments) {
  const std::string input = topic_named(arguments, "input-topic");
  const auto topic = [&](const std::string& kind) {
    return topic_named(arguments, kind + "-topic", input + '-' + kind);
  };
  const stream::Topics topics{input, topic("predictions"), topic("alerts"), topic("rejects"), topic("state")};
  const std::vector<std::string> all{input, topics.predictions, topics.alerts, topics.rejects, topics.state};
  if (std::ranges::count(all, input) > 1)
    throw input_error("Topic {} cannot be both the input and an output.", input);
  if (std::ranges::count(all, topics.state) > 1)
    throw input_error("Topic {} cannot hold both the state and other messages.", topics.state);
  return {topics, arguments.text("consumer-group").value_or(""),
          std::get<double>(arguments.value(commit_every())), arguments.is_on("stop-at-end")};
}

/// There are no files to match the names to yet.
void take_roles(const Arguments& arguments, Problem& problem) {
  Roles& roles = problem.roles;
  if (const std::vector<std::string> group = arguments.list("group"); !group.empty()) {
    roles.one_series = group.size() == 1 && lower_case(group[0]) == "none";
    roles.group = roles.one_series ? std::vector<std::string>() : group;
  }
  roles.order = arguments.text("order").value_or(roles.order);
  if (const auto event = arguments.text("event")) roles.event = lower_case(*event) == "none" ? "" : *event;
  override_sampling(arguments, problem);
}

Table read_history(const Communicator& alone, Arguments arguments, const Pipeline& pipeline,
                   const stream::ScoringOptions& options) {
  Problem problem = pipeline.problem;
  arguments.data = arguments.all("history");
  const DataFiles files = open_data(alone, arguments, &problem);
  Table table = files.read(stream::record_columns(pipeline, options));
  if (usual_group(files).empty()) name_files_as_tools(alone, problem.roles, table);
  return table;
}

void score_records(const Arguments& arguments, const Communicator& alone, const stream::Console& console) {
  const auto kafka = kafka_wanted(arguments, scorer_topic_options());
  const stream::GroupOptions group = kafka ? group_wanted(arguments) : stream::GroupOptions();
  Pipeline pipeline = load_for_scoring(alone, arguments);
  take_roles(arguments, pipeline.problem);
  stream::ScoringOptions options{
      .format = record_format(arguments),
      .extras = extras_wanted(arguments, pipeline),
      .alerts = alerts_wanted(arguments),
      .most_tools = static_cast<std::size_t>(std::get<std::int64_t>(arguments.value(most_tools()))),
      .report_seconds = std::get<double>(arguments.value(report_every()))};
  Table history;
  if (arguments.text("history"))
    options.history = &(history = read_history(alone, arguments, pipeline, options));
  if (pipeline.interval && !pipeline.interval->caveat().empty()) console.tell(pipeline.interval->caveat());
  if (kafka) return stream::score_topics(pipeline, options, *kafka, group, console);
  stream::score_pipe(pipeline, options, read_options(arguments).skip, console);
}

void score(const Communicator& world, const Arguments& arguments) {
  run_live(world, std::bind_front(score_records, std::cref(arguments)));
}

}  // namespace

Command stream_command() {
  return {
      .name = "stream",
      .summary = "Score records as they arrive, from Kafka or standard input, and raise alerts",
      .usage = "MODEL [--brokers LIST --input-topic TOPIC] [--alert-below X|--alert-above X]",
      .takes_model = true,
      .groups =
          {{"Alerts",
            {{"alert-below", "X", "one alert for each tool whose value falls below this, as its life does"},
             {"alert-above", "X", "one alert for each tool whose value rises above this, as its wear does"},
             {"alert-on", "WORD",
              "that value: interval for its cautious end, or any column of the predictions [prediction, or "
              "with two classes the second's probability]"}}},
           scorer_topic_options(),
           reading_options(),
           role_options(),
           threshold_options(),
           extra_options(),
           {"Running", {option_of(most_tools()), option_of(report_every())}}},
      .examples = {"wearcast stream study --alert-below 600 < new_cuts.csv",
                   "wearcast stream study --brokers localhost:9092 --input-topic readings --alert-below 600 "
                   "--alert-on interval"},
      .run = score};
}

}  // namespace wearcast::cli
