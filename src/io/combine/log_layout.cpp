#include "combine/log_layout.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "time/summer_time.hpp"
#include "wearcast/core/error.hpp"
#include "wearcast/core/names.hpp"
#include "wearcast/table/series.hpp"

namespace wearcast::io {
namespace {

constexpr double kFar = std::numeric_limits<double>::max();

void check_filled(const Communicator& comm, const Table& lines, const Column& column, const char* role) {
  comm.together([&] {
    const auto gap = std::ranges::find_if(column.values, is_missing);
    if (gap == column.values.end()) return;
    throw input_error("{}, column \"{}\": the cell is empty, and [[pivot]] needs each line's {}.",
                      lines.locate(static_cast<std::size_t>(gap - column.values.begin())), column.name, role);
  });
}

/// Whether it differs between names and never within one, as a unit does.
bool describes_names(const Communicator& comm, const Column& names, const Column& column) {
  std::vector<double> least(names.levels.size(), kFar);
  std::vector<double> most(names.levels.size(), -kFar);
  for (std::size_t line = 0; line < column.values.size(); ++line) {
    const auto name = static_cast<std::size_t>(names.values[line]);
    const double value = is_missing(column.values[line]) ? -kFar : column.values[line];
    least[name] = std::min(least[name], value);
    most[name] = std::max(most[name], value);
  }
  comm.min(least);
  comm.max(most);
  return least == most && std::ranges::min(least) < std::ranges::max(least);
}

/// Whether it has text or whole numbers, and unlike a sequence number has some of them more than once.
bool could_name_machines(const Communicator& comm, const Column& column) {
  const auto is_fraction = [](double value) { return value > std::floor(value); };
  if (column.time || comm.sum(std::ranges::count_if(column.values, is_fraction)) > 0) return false;
  Buffer<double> values = column.values;
  std::ranges::replace_if(values, is_missing, -kFar);
  values = Series(comm, Buffer<double>(values.size(), 0.0), 1, values).arrange(values);
  values.push_back(value_after(comm, values));
  return comm.sum(std::int64_t{std::ranges::adjacent_find(values) != values.end() ? 1 : 0}) > 0;
}

/// A spreadsheet saves an adapter's log with another separator, and the later pairs then look like columns.
void check_one_pair(const LogLayout& layout) {
  const Column* fourth = layout.lines.find("V4");
  const auto is_name = [&](const std::string& text) {
    return std::ranges::binary_search(layout.names.levels, text);
  };
  if (layout.names.name != "V2" || fourth == nullptr || std::ranges::none_of(fourth->levels, is_name)) return;
  throw input_error(
      "[[pivot]]: {} seems to have several pairs of name and value in a line. Those are read only as an "
      "adapter "
      "writes them: with | between the cells, and no title.",
      layout.lines.files[0].path);
}

/// `parts` are one column, or a date and a time of day.
Column summed_times(std::span<Column* const> parts) {
  Column time = *parts[0];
  if (parts.size() > 1)
    std::ranges::transform(time.values, parts[1]->values, time.values.begin(), std::plus());
  return time;
}

bool has_word(const std::string& name, std::initializer_list<std::string_view> words) {
  return std::ranges::any_of(words, [folded = fold_name(name)](std::string_view word) {
    return folded.find(word) != std::string::npos;
  });
}

/// Whether it is about one reading, as a historian's Good, Bad or Uncertain is.
bool describes_readings(const Column& column) {
  return has_word(column.name, {"quality", "status", "valid", "flag", "note", "comment", "remark"}) ||
         find_name(column.levels, "good");
}

/// Whether some name has readings at one time that differ in the column. One machine gives no such readings.
bool tells_readings_apart(const Communicator& comm, const LogLayout& layout, std::span<Column* const> times,
                          const Column& column) {
  const Buffer<double> time = summed_times(times).values;
  const Series series(comm, layout.names.values, layout.names.levels.size(), time);
  std::array sorted{series.arrange(layout.names.values), series.arrange(time), series.arrange(column.values)};
  for (Buffer<double>& values : sorted) values.push_back(value_after(comm, values));
  const auto& [names, moments, keys] = sorted;
  std::int64_t pairs = 0;
  for (std::size_t line = 0; line < series.rows(); ++line) {
    const bool is_repeated = names[line] == names[line + 1] && moments[line] == moments[line + 1];
    pairs += is_repeated && keys[line] != keys[line + 1] ? 1 : 0;
  }
  return comm.sum(pairs) > 0;
}

/// Either mistake would give rows wrong values: those of another machine, or stale ones of their own. So
/// this throws an input error where neither the column's name nor the readings decide.
bool seems_key(const Communicator& comm, const LogLayout& layout, std::span<Column* const> times,
               const Column& column, std::span<const std::string> given) {
  if (describes_readings(column) || !could_name_machines(comm, column)) return false;
  if (has_word(column.name,
               {"machine", "tool", "device", "asset", "equipment", "station", "engine", "cutter"}))
    return true;
  std::array<double, 2> ends{-kFar, -kFar};
  for (const double value : column.values) ends = {std::max(ends[0], -value), std::max(ends[1], value)};
  comm.max(ends);
  if (-ends[0] >= ends[1]) return false;
  if (comm.sum(std::ranges::count_if(column.values, is_missing)) == 0 &&
      tells_readings_apart(comm, layout, times, column))
    return true;
  throw input_error(
      "[[pivot]]: does \"{2}\" tell machines apart? If so, name all such columns, as in [[pivot "
      "{0},{1},{2}]]. "
      "If not, name those that do, or write [[pivot {0},{1},none]].",
      given[0], given[1], column.name);
}

/// One column, or a date and then a time of day.
std::vector<Column*> time_columns(Table& lines, std::span<const std::string> keys) {
  std::vector<Column*> dated;
  std::vector<Column*> of_day;
  std::vector<Column*> named;
  std::vector<Column*> numbers;
  std::vector<std::string> names;
  for (Column& column : lines.columns) {
    if (column.is_text || is_usual_group(column.name) || find_name(keys, column.name)) continue;
    if (column.time) (column.time.clock == Clock::time_of_day ? of_day : dated).push_back(&column);
    if (is_named_like_time(column.name)) named.push_back(&column);
    numbers.push_back(&column);
    names.push_back(column.name);
  }
  std::ranges::stable_partition(dated,
                                [](const Column* one) { return one->time.digits != TimeFormat::kDateOnly; });
  if (!dated.empty() && !of_day.empty() && dated[0]->time.digits == TimeFormat::kDateOnly)
    return {dated[0], of_day[0]};
  std::ranges::stable_partition(
      named, [](const Column* one) { return fold_name(one->name).find("time") != std::string::npos; });
  for (const auto* likely : {&dated, &of_day, &named}) {
    if (!likely->empty()) return {likely->front()};
  }
  if (numbers.size() == 1) return numbers;
  if (numbers.empty())
    throw input_error("[[pivot]] needs a column with each line's time, and {} has none.",
                      lines.files[0].path);
  throw input_error(
      "[[pivot]]: which of {} is the time? Name the columns that tell machines apart too, as in "
      "[[pivot NAME,VALUE,machine]], or call the time's column \"time\".",
      list_names(names));
}

void set_times(const Stage& log, std::span<Column* const> parts, LogLayout& layout) {
  const Communicator& comm = log.comm();
  Column time = summed_times(parts);
  std::vector<const Column*> keys;
  keys.reserve(layout.keys.size());
  for (const Column& key : layout.keys) keys.push_back(&key);
  if (time.time.clock == Clock::local && !log.options().time_zone.empty()) {
    convert_to_utc(comm, layout.lines, ToolKeys(keys), TimeZone(log.options().time_zone), time);
  } else if (time.time.clock == Clock::local) {
    check_no_clock_change(comm, layout.lines, ToolKeys(keys), time);
  }
  layout.times = std::move(time.values);
  layout.time_has_no_date = time.time.clock == Clock::time_of_day;
}

std::string describe(const LogLayout& layout, std::span<Column* const> times,
                     const std::vector<std::string>& left_out) {
  std::string text = fmt::format("Pivoted {} into {}, with a row for each {}",
                                 counted(layout.lines.share.total_rows, "reading"),
                                 counted(std::ssize(layout.names.levels), "column"), times.back()->name);
  std::vector<std::string> apart(layout.keys.size());
  std::ranges::transform(layout.keys, apart.begin(), &Column::name);
  if (!layout.spans_files && layout.lines.files.size() > 1) apart.emplace_back("file");
  if (!apart.empty()) text += ". The latest values are kept separately for each " + list_names(apart);
  if (!left_out.empty())
    text += ". Left out the columns that only describe the names: " + list_names(left_out);
  return text + '.';
}

}  // namespace

LogLayout read_log_layout(const Stage& log, const std::vector<std::string>& given,
                          const std::vector<std::string>& own_columns) {
  const Communicator& comm = log.comm();
  std::vector<std::string> named;
  for (const std::string& name : given) {
    if (const auto position = find_name(log.names(), name)) {
      named.push_back(log.names()[*position]);
    } else if (named.size() < 2 || given.size() > 3 || lower_case(name) != "none") {
      throw input_error("[[pivot]]: no column \"{}\" in the data. Its columns are {}.", name,
                        list_names(log.names()));
    }
  }
  if (named.size() < 2 || named[0] == named[1])
    throw input_error("[[pivot]] takes the column of names and that of values, as in [[pivot tag,value]].");
  const auto keys = std::span(named).subspan(2);
  const bool guesses_keys = given.size() == 2;

  std::vector<ColumnRequest> requests;
  for (const std::string& name : log.names()) {
    if (name == named[0] || name == named[1]) continue;
    const bool is_name = is_usual_group(name) || find_name(keys, name) ||
                         find_name(log.options().text, name) || find_name(log.options().trained.text, name);
    requests.push_back({.name = name,
                        .kind = is_name ? ColumnKind::identifier : ColumnKind::inferred,
                        .keep = {.long_digits = !is_named_like_time(name)}});
  }
  requests.push_back({named[0], ColumnKind::text});
  ReadingReport unused;
  LogLayout layout{.lines = log.read(requests, unused), .value_column = named[1]};
  layout.names = std::move(layout.lines.columns.back());
  layout.lines.columns.pop_back();
  check_filled(comm, layout.lines, layout.names, "name");
  check_one_pair(layout);
  if (layout.names.levels.size() > kMostColumns) {
    throw input_error("[[pivot]]: \"{}\" has more names than the limit of {}. Give the names' column first.",
                      named[0], counted(kMostColumns, "column"));
  }

  const std::vector<Column*> times = time_columns(layout.lines, keys);
  for (const Column* part : times) check_filled(comm, layout.lines, *part, "time");
  std::vector<std::string> left_out;
  // Where each name has a file of its own, the files belong together.
  layout.spans_files = !guesses_keys || !find_name(own_columns, named[0]);
  for (const Column& column : layout.lines.columns) {
    const bool is_time = std::ranges::count(times, &column) > 0;
    const bool is_known_key =
        guesses_keys ? is_usual_group(column.name) : find_name(keys, column.name).has_value();
    if (!is_time && !is_known_key && !is_usual_group(column.name) &&
        describes_names(comm, layout.names, column)) {
      left_out.push_back(column.name);
      continue;
    }
    layout.kept.push_back(column.name);
    if (is_known_key || (guesses_keys && !is_time && seems_key(comm, layout, times, column, named)))
      layout.keys.push_back(column);
    layout.spans_files = layout.spans_files || same_name(column.name, "machine");
  }
  set_times(log, times, layout);
  layout.description = describe(layout, times, left_out);
  layout.lines.columns.clear();
  return layout;
}

double value_after(const Communicator& comm, std::span<const double> values) {
  const std::vector<double> firsts = comm.all_gather(values.empty() ? kMissing : values.front());
  const auto next = std::find_if_not(firsts.begin() + comm.rank() + 1, firsts.end(), is_missing);
  return next == firsts.end() ? kMissing : *next;
}

}  // namespace wearcast::io
