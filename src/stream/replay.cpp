#include "wearcast/stream/replay.hpp"

#include <algorithm>
#include <chrono>
#include <thread>

#include "json_text.hpp"
#include "records/json_cursor.hpp"
#include "wearcast/parallel/job.hpp"

namespace wearcast::stream {
namespace {

/// Shorter sleeps would cost a system call for each record, and longer ones delay a stop.
constexpr double kShortestSleep = 0.001;
constexpr double kLongestSleep = 0.1;

/// Quotes the cell wherever a reader might take another separator.
void append_cell(std::string& line, std::string_view text) {
  if (text.find_first_of(",;|\t\"\r\n{#") == std::string_view::npos) {
    line += text;
    return;
  }
  line += '"';
  for (const char letter : text) line.append(letter == '"' ? 2 : 1, letter);
  line += '"';
}

struct SentColumn {
  const Column& column;
  const Spellings& spellings;
  std::string member_start;
};

void write_csv(std::span<const SentColumn> columns, std::size_t row, std::string& record) {
  for (const SentColumn& sent : columns) {
    const std::optional<std::string_view> text = sent.spellings.at(row);
    text ? append_cell(record, *text) : append_cell(record, sent.column.spell(sent.column.values[row]));
    record += ',';
  }
  record.pop_back();
  // A line of separators alone would be no record.
  if (record.size() + 1 == columns.size()) record.insert(0, "\"\"");
}

void write_json(std::span<const SentColumn> columns, std::size_t row, std::string& record) {
  for (const SentColumn& sent : columns) {
    record += record.empty() ? '{' : ',';
    record += sent.member_start;
    const std::optional<std::string_view> text = sent.spellings.at(row);
    if (!text) {
      append_value(record, sent.column, sent.column.values[row]);
    } else if (text->empty() || (!sent.column.is_text && JsonCursor(*text).is_number())) {
      record += text->empty() ? "null" : *text;
    } else {
      append_string(record, *text);
    }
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

std::int64_t replay_records(const Replay& replay, const Monitor& monitor,
                            const std::function<void(std::string_view, std::string_view)>& send,
                            const std::function<void()>& before_wait) {
  const Spellings none;
  std::vector<SentColumn> columns;
  for (const Column& column : replay.table.columns) {
    const auto spellings = replay.spellings.find(column.name);
    columns.push_back(
        {column, spellings == replay.spellings.end() ? none : spellings->second, member_start(column.name)});
  }
  const double start = seconds_since_start();
  std::string record;
  std::size_t sent = 0;
  while (sent < replay.rows.size() && !monitor.wants_stop()) {
    const double early =
        replay.rate > 0 ? start + static_cast<double>(sent) / replay.rate - seconds_since_start() : 0;
    if (early > 0) {
      before_wait();
      std::this_thread::sleep_for(
          std::chrono::duration<double>(std::clamp(early, kShortestSleep, kLongestSleep)));
      continue;
    }
    const std::size_t row = replay.rows[sent++];
    record.clear();
    replay.csv ? write_csv(columns, row, record) : write_json(columns, row, record);
    send(replay.tools.levels[static_cast<std::size_t>(replay.tools.values[row])], record);
  }
  return static_cast<std::int64_t>(sent);
}

}  // namespace wearcast::stream
