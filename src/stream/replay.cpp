#include "wearcast/stream/replay.hpp"

#include <algorithm>
#include <chrono>
#include <thread>

#include "stream/json_text.hpp"
#include "stream/line_writer.hpp"
#include "stream/paced_records.hpp"
#include "wearcast/parallel/job.hpp"

namespace wearcast::stream {
namespace {

/// Shorter naps would cost a system call for each record, and longer ones delay a stop.
constexpr double kShortestNap = 0.001;
constexpr double kLongestNap = 0.1;

/// In quotes wherever a reader might take another separator.
void append_cell(std::string& line, std::string_view text) {
  if (text.find_first_of(",;|\t\"\r\n{#") == std::string_view::npos) {
    line += text;
    return;
  }
  line += '"';
  for (const char letter : text) line.append(letter == '"' ? 2 : 1, letter);
  line += '"';
}

void write_csv(const Table& table, std::size_t row, std::string& record) {
  for (const Column& column : table.columns) {
    const double value = column.values[row];
    if (column.is_text || column.time) {
      append_cell(record, column.spell(value));
    } else if (!is_missing(value)) {
      append_number(record, value);
    }
    record += ',';
  }
  record.pop_back();
  // A line of separators alone would be no record.
  if (record.size() + 1 == table.columns.size()) record.insert(0, "NA");
}

void write_json(const Table& table, std::span<const std::string> member_starts, std::size_t row,
                std::string& record) {
  for (std::size_t i = 0; i < table.columns.size(); ++i) {
    record += i == 0 ? '{' : ',';
    record += member_starts[i];
    append_value(record, table.columns[i], table.columns[i].values[row]);
  }
  record += '}';
}

}  // namespace

std::string csv_header(const Table& table) {
  std::string line;
  for (const Column& column : table.columns) {
    if (&column != table.columns.data()) line += ',';
    append_cell(line, column.name);
  }
  return line;
}

std::int64_t send_paced(const Replay& replay, const Console& console,
                        const std::function<void(std::string_view, std::string_view)>& send,
                        const std::function<void()>& pause) {
  std::vector<std::string> member_starts;
  member_starts.reserve(replay.table.columns.size());
  for (const Column& column : replay.table.columns) member_starts.push_back(member_start(column.name));
  const double start = seconds_since_start();
  std::string record;
  std::size_t sent = 0;
  while (sent < replay.rows.size() && !console.wants_stop()) {
    const double early =
        replay.rate > 0 ? start + static_cast<double>(sent) / replay.rate - seconds_since_start() : 0;
    if (early > 0) {
      pause();
      std::this_thread::sleep_for(
          std::chrono::duration<double>(std::clamp(early, kShortestNap, kLongestNap)));
      continue;
    }
    const std::size_t row = replay.rows[sent++];
    record.clear();
    replay.csv ? write_csv(replay.table, row, record) : write_json(replay.table, member_starts, row, record);
    send(replay.tools.levels[static_cast<std::size_t>(replay.tools.values[row])], record);
  }
  return static_cast<std::int64_t>(sent);
}

std::int64_t replay_to_output(const Replay& replay, const Console& console) {
  LineWriter lines(stdout);
  if (replay.csv) lines.add(csv_header(replay.table));
  const std::int64_t sent = send_paced(
      replay, console, [&](std::string_view /*key*/, std::string_view record) { lines.add(record); },
      [&] { lines.flush(); });
  lines.flush();
  return sent;
}

}  // namespace wearcast::stream
