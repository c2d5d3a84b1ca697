// Gives each row the time of its tool's next failure.

#include <algorithm>
#include <map>

#include "combine/keys.hpp"
#include "combine/small_table.hpp"
#include "combine/stages.hpp"
#include "wearcast/core/names.hpp"
#include "wearcast/io/cells.hpp"

namespace wearcast::io {
namespace {

/// The columns that the table shares with the data: one is the time, and the others name the tool.
FailureKeys shared_keys(const SmallTable& table, const std::vector<std::string>& data) {
  FailureKeys keys;
  std::vector<std::string> times;
  std::vector<std::string> numbers;
  for (const std::string& name : table.file.column_names()) {
    const auto position = find_name(data, name);
    if (!position) continue;
    keys.group.push_back(data[*position]);
    if (is_usual_group(name)) continue;
    const Column column = table.rows > 0 ? read_key_column(table.file, name) : Column();
    if (column.time || is_named_like_time(name)) times.push_back(data[*position]);
    if (!column.is_text) numbers.push_back(data[*position]);
  }
  if (times.size() == 1 || (times.empty() && numbers.size() == 1))
    keys.order = (times.empty() ? numbers : times)[0];
  std::erase_if(keys.group,
                [&](const std::string& name) { return name == keys.order || find_name(times, name); });
  return keys;
}

/// A list of tool changes often says which of them were failures. The others must not count as such.
void check_all_are_failures(const SmallTable& table) {
  constexpr std::string_view kNames[] = {"failed", "failure",  "fail",   "is_failure", "event",
                                         "status", "censored", "broken", "planned"};
  for (const std::string& name : table.file.column_names()) {
    if (table.rows == 0 || std::ranges::count(kNames, fold_name(name)) == 0) continue;
    const Column column = table.file.read({{name, ColumnKind::text}}).columns[0];
    const auto says = [&](double truth) {
      return std::ranges::any_of(column.levels, [&](const std::string& text) {
        const std::optional<TruthWord> word = find_truth_word(text);
        return (word ? word->value : parse_cell(text, Decimal::point).value) == truth;
      });
    };
    if (column.levels.size() != 2 || !says(0) || !says(1)) continue;
    throw input_error(
        "[[failures]]: each row of {} would count as a failure, but its column \"{}\" holds {}. Keep only "
        "the "
        "failures' rows, or [[join]] the table and name the column that is 1 at a failure with [[event]].",
        table.file.first_path(), name, list_names(column.levels));
  }
}

/// The distinct failures of one tool, by their time, each with its first row in the table.
using ToolFailures = std::map<double, std::size_t>;

class FailureStage final : public AddedColumns {
 public:
  FailureStage(SharedStage before, SmallTable table, FailureKeys shared)
      : AddedColumns(std::move(before), {kNextFailure}),
        table_(std::move(table)),
        shared_(std::move(shared)) {}

 private:
  const std::string& path() const { return options().failures; }
  const std::vector<std::string>& own_names() const { return table_.file.column_names(); }

  /// The group, and last the order.
  std::vector<ColumnRequest> keys(std::span<const ColumnRequest> requests) const override {
    FailureKeys roles;
    for (const ColumnRequest& request : requests) {
      if (request.names_tool && find_name(before().names(), request.name))
        roles.group.push_back(request.name);
      if (request.orders_rows) roles.order = request.name;
    }
    if (roles.order.empty()) roles = shared_;
    if (roles.order.empty()) {
      throw input_error(
          "[[failures]]: which of the columns of {} is the time? It has {}. Give that one the name that it "
          "has in the data.",
          path(), list_names(own_names()));
    }
    std::vector<ColumnRequest> needed;
    for (const std::string& name : roles.group) {
      if (!find_name(own_names(), name)) {
        throw input_error(
            "[[failures]]: {} has no column \"{}\" to say which tool failed, only {}. Add that "
            "column, or change [[group]].",
            path(), name, list_names(own_names()));
      }
      needed.push_back({name, ColumnKind::identifier});
    }
    needed.push_back({.name = roles.order, .keep = {.long_digits = false}});
    return needed;
  }

  std::vector<Column> make(const Table& data, const std::vector<ColumnRequest>& wanted,
                           ReadingReport& /*report*/) const override {
    const Column& order = data.columns.back();
    if (order.is_text)
      throw input_error("[[failures]] needs numbers or timestamps in \"{}\", which holds text.", order.name);
    Column next = order.with(Buffer<double>(data.share.rows, kMissing));
    if (table_.rows > 0) find_next(data, next);
    std::vector<Column> columns(wanted.size(), next);
    for (std::size_t i = 0; i < wanted.size(); ++i) columns[i].name = wanted[i].name;
    return columns;
  }

  void find_next(const Table& data, Column& next) const {
    const Column& order = data.columns.back();
    std::vector<KeyColumn> group;
    Column times;
    comm().together([&] {
      for (const Column& key : std::span(data.columns).first(data.columns.size() - 1))
        group.emplace_back(table_.file, key.name, key.name, options());
      if (group.empty()) check_one_tool(data);
      times = read_times(order);
    });
    next.time.digits = times.time.digits;
    const KeyedRows tools(std::move(group), table_.rows);
    const std::map<std::size_t, ToolFailures> failures = by_tool(tools, times);

    const Buffer<double> firsts = tools.find_all(comm(), data);
    std::vector<double> is_used(table_.rows);
    for (std::size_t row = 0; row < firsts.size(); ++row) {
      if (is_missing(firsts[row]) || is_missing(order.values[row])) continue;
      const ToolFailures& own = failures.at(static_cast<std::size_t>(firsts[row]));
      const auto failure = own.lower_bound(order.values[row]);
      if (failure == own.end()) continue;
      next.values[row] = failure->first;
      is_used[failure->second] = 1;
    }
    comm().max(is_used);
    tell_of_unused(tools, times, failures, is_used);
    if (const std::int64_t unmatched = comm().sum(std::ranges::count_if(firsts, is_missing)); unmatched > 0) {
      remark(fmt::format("{} has no failure of {} = {}, with {}.", path(), tools.title(),
                         tools.spell_unmatched(comm(), data, firsts), counted(unmatched, "row")));
    }
  }

  /// Without a group, every failure would count for every tool.
  void check_one_tool(const Table& data) const {
    for (const std::string& name : own_names()) {
      if (!is_usual_group(name) && !find_name(shared_.group, name)) continue;
      const Column column = read_key_column(table_.file, name);
      if (std::ranges::count(column.values, column.values[0]) == std::ssize(column.values)) continue;
      throw input_error(
          "[[failures]]: {} has several values of \"{}\", but the data has no such group column. {}", path(),
          name,
          find_name(before().names(), name) ? message("Name it with [[group]].")
          : data.files.size() > 1           ? message("Make the files' names that column with [[path]].")
                                            : "Keep only this tool's failures.");
    }
  }

  /// The column of the order's name, or else the only one such as failure_day for day, or of timestamps.
  std::string time_column(const Column& order) const {
    if (find_name(own_names(), order.name)) return order.name;
    std::vector<std::string> likely;
    std::ranges::copy_if(own_names(), std::back_inserter(likely), [&](const std::string& name) {
      if (order.time) return static_cast<bool>(read_key_column(table_.file, name).time);
      const std::string own = fold_name(name);
      return own.find("fail") != std::string::npos && own.ends_with(fold_name(order.name)) &&
             order.name.size() > 1;
    });
    if (likely.size() == 1) return likely[0];
    throw input_error(
        "[[failures]]: {} has no column \"{}\" to say when a tool failed, only {}. Give the "
        "failures' times that name, or change [[order]].",
        path(), order.name, list_names(own_names()));
  }

  Column read_times(const Column& order) const {
    Column times =
        table_.file.read({{time_column(order), order.time ? ColumnKind::time : ColumnKind::number}})
            .columns[0];
    if (std::ranges::all_of(times.values, is_missing)) return times;
    if (times.time.clock != order.time.clock) throw clocks_differ_error(path(), order.name);
    if (times.time.digits == TimeFormat::kDateOnly && order.time.digits != TimeFormat::kDateOnly) {
      remark(
          fmt::format("Warning: {} has dates without a time, so each failure is taken to be at 00:00, before "
                      "that day's readings.",
                      path()));
    }
    return times;
  }

  /// By the first row of each tool. A row without a time is a tool that has not failed.
  std::map<std::size_t, ToolFailures> by_tool(const KeyedRows& tools, const Column& times) const {
    std::map<std::size_t, ToolFailures> failures;
    std::int64_t repeated = 0;
    for (std::size_t row = 0; row < table_.rows; ++row) {
      const std::optional<std::size_t> first = tools.first_like(row);
      if (first) failures.try_emplace(*first);
      if (is_missing(times.values[row])) continue;
      if (!first) {
        throw input_error("{}: the failure has no {}. Fill that in, or remove the row.",
                          table_.file.read({}).locate(row), tools.title());
      }
      repeated += failures[*first].emplace(times.values[row], row).second ? 0 : 1;
    }
    if (repeated > 0) {
      remark(fmt::format("{}: rows with the same tool and time count as one failure. That leaves out {}.",
                         path(), counted(repeated, "row")));
    }
    return failures;
  }

  void tell_of_unused(const KeyedRows& tools, const Column& times,
                      const std::map<std::size_t, ToolFailures>& failures,
                      std::span<const double> is_used) const {
    const char* slash = tools.columns().empty() ? "" : "/";
    std::vector<std::string> unused;
    std::int64_t total = 0;
    for (const auto& [first, own] : failures) {
      total += std::ssize(own);
      for (const auto& [time, row] : own) {
        if (is_used[row] == 0)
          unused.push_back(unused.size() <= kKeysNamed ? tools.spell(row) + slash + times.spell(time) : "");
      }
    }
    if (unused.empty()) return;
    remark(fmt::format("{}{}: the data has no row of the life that ended in {} of its {}: {}{}{} = {}.",
                       std::ssize(unused) == total ? "Warning: " : "", path(),
                       with_thousands(std::to_string(unused.size())), counted(total, "failure"),
                       tools.title(), slash, times.name, list_names(unused, kKeysNamed)));
  }

  SmallTable table_;
  FailureKeys shared_;
};

}  // namespace

SharedStage with_failures(SharedStage before, FailureKeys& keys) {
  const Communicator& comm = before->comm();
  SmallTable table = open_small_table(comm, "failures", before->options().failures, before->options());
  comm.together([&] {
    check_all_are_failures(table);
    keys = shared_keys(table, before->names());
  });
  return std::make_shared<FailureStage>(std::move(before), std::move(table), keys);
}

}  // namespace wearcast::io
