#include "wearcast/stream/replay.hpp"

#include <algorithm>
#include <ranges>

#include "commands/line_writer.hpp"
#include "commands/live.hpp"
#include "console.hpp"
#include "wearcast/core/error.hpp"
#include "wearcast/core/names.hpp"
#include "wearcast/core/settings.hpp"
#include "wearcast/dataset/labels.hpp"
#include "wearcast/dataset/resets.hpp"
#include "wearcast/dataset/tools.hpp"
#include "wearcast/frontend/input_options.hpp"

namespace wearcast::cli {
namespace {

using stream::kFailureMarks;

struct ReplaySettings {
  enum class Format { json, csv };

  double rate = 0;
  Format format = Format::json;

  void bind(const ParameterBinder& bind) {
    bind(rate, {.name = "rate", .help = "records per second. With 0, they are sent as fast as possible"});
    bind(format, {.name = "format", .help = "of the records", .choices = {"json", "csv"}});
  }
};

OptionGroup topic_options() {
  return kafka_options(
      {{"topic", "TOPIC", "the Kafka topic for the records. Each record's key is its tool"}});
}

std::vector<ColumnRequest> columns_to_send(const DataFiles& files, const Roles& roles, bool with_reports) {
  std::vector<ColumnRequest> columns;
  for (const std::string& name : files.column_names()) {
    const bool names_tool = std::ranges::count(roles.group, name) > 0;
    columns.push_back({.name = name,
                       .kind = names_tool ? ColumnKind::identifier : ColumnKind::inferred,
                       .keep = {.long_digits = name != roles.order, .spellings = true},
                       .names_tool = names_tool});
  }
  for (const std::string& name : files.pivoted_names()) {
    if (with_reports) columns.push_back({.name = reports_column(name), .keep = {.spellings = true}});
  }
  if (roles.has_failure_times) request_row_names(columns, roles, true);
  for (const std::string& name : roles.group) request_column(columns, {name, ColumnKind::identifier});
  return columns;
}

/// Replaces the failures' times.
void mark_failures(std::span<const std::size_t> rows, const Column& tools, Table& table) {
  if (table.find(kFailureMarks) != nullptr)
    throw input_error("--failures would add a column \"{}\", which the data has already.", kFailureMarks);
  Column& column = *std::ranges::find(table.columns, kNextFailure, &Column::name);
  Column marks{kFailureMarks, Buffer<double>(table.share.rows, 0.0)};
  std::vector<double> later(tools.levels.size(), kMissing);
  for (const std::size_t row : std::views::reverse(rows)) {
    const double time = column.values[row];
    const double next = std::exchange(later[static_cast<std::size_t>(tools.values[row])], time);
    marks.values[row] = !is_missing(time) && time != next ? 1 : 0;
  }
  column = std::move(marks);
}

/// The columns that choose and order the rows are read on their own, because they need checked values.
std::vector<std::size_t> rows_to_send(const Communicator& alone, const Arguments& arguments,
                                      const DataFiles& files, Problem problem) {
  std::vector<ColumnRequest> columns;
  request_row_names(columns, problem.roles, true);
  Table table = read_rows(files, data_source(arguments), columns, problem);
  prepare_rows(alone, problem, false, {}, table);
  const RowMask kept = rows_kept(alone, table, problem);
  const std::string& order_name = problem.roles.order;
  std::vector<std::size_t> rows;
  for (std::size_t row = 0; row < kept.size(); ++row) {
    if (kept[row] != 0) rows.push_back(row);
  }
  if (order_name.empty()) return rows;
  const Column& order = table.column(order_name);
  if (order.is_text) throw input_error("--order {} holds text, and needs numbers or times.", order_name);
  for (const std::size_t row : rows) {
    if (is_missing(order.values[row]))
      throw input_error("{}, column \"{}\": the cell is empty, so the row has no place in the order.",
                        table.locate(row), order_name);
  }
  std::ranges::stable_sort(rows, {}, [&](std::size_t row) { return order.values[row]; });
  return rows;
}

std::int64_t replay_to_output(const stream::Replay& replay, const stream::Monitor& monitor) {
  LineWriter lines(stdout);
  if (replay.csv) lines.add(stream::csv_header(replay.table));
  const std::int64_t sent = stream::replay_records(
      replay, monitor, [&](std::string_view /*key*/, std::string_view record) { lines.add(record); },
      [&] { lines.flush(); });
  lines.flush();
  return sent;
}

void send_rows(const Arguments& arguments, const Communicator& alone, const stream::Monitor& monitor) {
  const auto settings = arguments.settings<ReplaySettings>();
  const auto kafka = kafka_wanted(arguments, topic_options());
  const std::string topic = kafka ? topic_named(arguments, "topic") : "";
  DataSource source = data_source(arguments);
  const DataFiles files = open_data(source, console_context(alone));
  Problem problem{.roles = {arguments.list("group"), arguments.text("order").value_or("")}};
  // An imported table has the failures' times as a column.
  if (!files.options().failures.empty() || !find_name(files.column_names(), kFailureMarks))
    take_failure_times(files, nullptr, problem.roles);
  if (problem.roles.group.empty()) problem.roles.group = usual_group(files, problem.roles.order);
  resolve_roles(files, problem.roles);
  const std::vector<std::size_t> rows = rows_to_send(alone, arguments, files, problem);
  ReadingReport report;
  Table table = read_with_resets(files, columns_to_send(files, problem.roles, arguments.is_on("reports")),
                                 problem.roles, &report);
  name_files_as_tools(alone, problem.roles, table);
  const Column tools = required_tools(alone, table, problem.roles);
  if (problem.roles.has_failure_times) mark_failures(rows, tools, table);

  const stream::Replay replay{table,
                              rows,
                              tools,
                              settings.rate,
                              settings.format == ReplaySettings::Format::csv,
                              std::move(report.spellings)};
  if (kafka && replay.csv)
    monitor.log("The records have no header. Give stream --columns " + stream::csv_header(table));
  const std::int64_t sent =
      kafka ? stream::replay_to_topic(replay, *kafka, topic, monitor) : replay_to_output(replay, monitor);
  monitor.log(fmt::format("{} {}{}.", sent < std::ssize(replay.rows) ? "Stopped after" : "Sent",
                          counted(sent, "record"), kafka ? " to " + topic : ""));
}

void replay(const Communicator& world, const Arguments& arguments) {
  run_live(world, std::bind_front(send_rows, std::cref(arguments)));
}

}  // namespace

Command replay_command() {
  OptionGroup records{
      "Records",
      {{"group", "A[,B]",
        "the columns that identify a tool, and make a record's key [machine and tool, or else the file]",
        true},
       {"order", "COLUMN", "send the rows in this order, which interleaves the tools [the input's order]"},
       {"reports", "",
        "with --pivot, also send a column for each signal that has a value only when the signal reports. "
        "Timing terms need these"}}};
  for (const Parameter& parameter : parameters_of<ReplaySettings>())
    records.options.push_back(option_of(parameter));
  return {.name = "replay",
          .summary = "Send a table's rows as live records, to a Kafka topic or to standard output",
          .usage = "DATA... [--brokers LIST --topic TOPIC] [--rate N]",
          .takes_data = true,
          .groups = {records, topic_options(), input_options()},
          .examples =
              {"wearcast replay new_cuts.csv --rate 10 | wearcast stream study --alert-below 600",
               "wearcast replay fleet --order time --rate 10000 --brokers localhost:9092 --topic readings"},
          .run = replay};
}

}  // namespace wearcast::cli
