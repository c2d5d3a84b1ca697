#include <poll.h>
#include <unistd.h>

#include <algorithm>

#include "commands/line_writer.hpp"
#include "commands/live.hpp"
#include "console.hpp"
#include "wearcast/core/error.hpp"
#include "wearcast/core/names.hpp"
#include "wearcast/frontend/input_options.hpp"
#include "wearcast/frontend/scorer_options.hpp"
#include "wearcast/frontend/scoring_options.hpp"
#include "wearcast/pipeline/model_file.hpp"
#include "wearcast/stream/replay.hpp"
#include "wearcast/stream/score.hpp"

namespace wearcast::cli {
namespace {

Parameter report_every() {
  return {.name = "report-every",
          .default_value = stream::ScoringOptions().report_seconds,
          .help =
              "seconds between status lines, which give the rate, lag, rejected records and alerts. 0 turns "
              "them off"};
}

Parameter commit_every() {
  return {.name = "commit-every",
          .default_value = stream::GroupOptions().commit_seconds,
          .help = "seconds between saves of the scorer's state and its position in the input topic"};
}

OptionGroup scorer_topic_options() {
  return kafka_options(
      {{"input-topic", "TOPIC", "the records, as JSON objects or lines of CSV, keyed by tool"},
       {"predictions-topic", "TOPIC", "a prediction for each record [INPUT-predictions]"},
       {"alerts-topic", "TOPIC", "the alerts [INPUT-alerts]"},
       {"rejects-topic", "TOPIC", "records that were not scored, with the reason [INPUT-rejects]"},
       {"state-topic", "TOPIC",
        "the topic in which the scorer saves each tool's history and alerts, for a restart [INPUT-state]"},
       {"consumer-group", "NAME",
        "scorers with the same group name share the input's partitions [wearcast-PREDICTIONS]"},
       option_of(commit_every()),
       {"stop-at-end", "", "exit after scoring the records that are already in the topic"}});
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

/// Each record is scored on its own, as it comes.
void check_table_options(const Arguments& arguments) {
  if (arguments.text("failures")) {
    throw input_error(
        "stream takes failures from the records, so it cannot use --failures. Add a column \"{}\" that is 1 "
        "in the last record before each failure, as replay --failures does.",
        stream::kFailureMarks);
  }
  for (const char* option : {"path", "join", "pivot"}) {
    if (!arguments.text(option) || arguments.text("history")) continue;
    throw input_error(
        "In stream, --{0} applies only to the files of --history. Each live record must already have the "
        "model's columns, as the records of replay --{0} do.",
        option);
  }
}

bool input_is_ready(int wait_milliseconds) {
  pollfd input{.fd = STDIN_FILENO, .events = POLLIN};
  return poll(&input, 1, wait_milliseconds) > 0;
}

/// Nothing at the end of the input, and no bytes if none come for a while.
std::optional<std::string_view> read_standard_input(std::string& buffer) {
  constexpr int kWaitMilliseconds = 100;
  if (!input_is_ready(kWaitMilliseconds)) return "";
  const ssize_t count = read(STDIN_FILENO, buffer.data(), buffer.size());
  if (count < 0 && errno != EINTR && errno != EAGAIN)
    throw input_error("Cannot read standard input: {}.", std::strerror(errno));
  if (count == 0) return std::nullopt;
  return std::string_view(buffer).substr(0, static_cast<std::size_t>(std::max<ssize_t>(count, 0)));
}

void score_standard_input(const Pipeline& pipeline, const stream::ScoringOptions& options,
                          const stream::Monitor& monitor) {
  constexpr std::size_t kReadBytes = 1 << 18;
  std::string buffer(kReadBytes, '\0');
  LineWriter predictions(stdout);
  LineWriter rejects(stderr);
  const auto write = [&](stream::MessageKind kind, std::string_view /*key*/, std::string_view json) {
    (kind == stream::MessageKind::reject ? rejects : predictions).add(json);
  };
  const auto flush = [&] {
    predictions.flush();
    rejects.flush();
  };
  stream::score_pipe(pipeline, options,
                     {"standard input", [&] { return read_standard_input(buffer); }, write, flush,
                      [] { return input_is_ready(0); }},
                     monitor);
}

void score_records(const Arguments& arguments, const Communicator& alone, const stream::Monitor& monitor) {
  check_table_options(arguments);
  const auto kafka = kafka_wanted(arguments, scorer_topic_options());
  const stream::GroupOptions group = kafka ? group_wanted(arguments) : stream::GroupOptions();
  Pipeline pipeline = changed_as_wanted(load_model(alone, arguments.model_path), arguments);
  stream::ScoringOptions options = scorer_wanted(arguments, pipeline);
  options.report_seconds = std::get<double>(arguments.value(report_every()));
  // Not `Arguments::list`, which would drop a second empty name.
  for (const std::string& names : arguments.all("columns"))
    std::ranges::move(split_list(names), std::back_inserter(options.columns));
  Table history;
  if (arguments.text("history")) {
    DataSource source = data_source(arguments);
    source.paths = arguments.all("history");
    options.history = &(history = read_history(std::move(source), pipeline, options, console_context(alone)));
  }
  if (pipeline.interval && !pipeline.interval->caveat().empty()) monitor.log(pipeline.interval->caveat());
  if (kafka) return stream::score_topics(pipeline, options, *kafka, group, monitor);
  score_standard_input(pipeline, options, monitor);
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
      .groups = {alert_options(),
                 scorer_topic_options(),
                 reading_options(),
                 role_options(),
                 threshold_options(),
                 extra_options(),
                 {"Running", {most_tools_option(), option_of(report_every())}}},
      .examples = {"wearcast stream study --alert-below 600 < new_cuts.csv",
                   "wearcast stream study --brokers localhost:9092 --input-topic readings --alert-below 600 "
                   "--alert-on interval"},
      .run = score};
}

}  // namespace wearcast::cli
