#include "wearcast/dataset/resets.hpp"

#include <algorithm>
#include <utility>

#include "wearcast/core/error.hpp"
#include "wearcast/core/names.hpp"
#include "wearcast/dataset/by_tool.hpp"
#include "wearcast/dataset/tools.hpp"
#include "wearcast/io/cells.hpp"

namespace wearcast {
namespace {

constexpr std::string_view kResetsStart = "resets(";

class ValueBefore final : public RowState {
 public:
  void take(std::span<double> values) override {
    for (double& value : values) {
      if (!is_missing(value)) std::swap(value, latest_);
    }
  }
  std::vector<double> save() const override { return {latest_}; }
  void restore(std::span<const double> saved) override { latest_ = saved.empty() ? kMissing : saved[0]; }

 private:
  double latest_ = kMissing;
};

/// 1 in the first measured row of each tool but a log's first.
Buffer<double> mark_resets(const Series& logs, std::span<const double> wear, const Resets& resets) {
  Buffer<double> marks = values_before(logs, wear);
  std::ranges::transform(marks, wear, marks.begin(), [&](double before, double value) {
    return (resets.fall ? before - value > *resets.fall : before > 0 && value < before / 2) ? 1 : 0;
  });
  return marks;
}

/// Whether the rows are out of the order of a clock. An age falls with each new tool, and repeats its values.
bool needs_sorting(const Communicator& comm, const Column& logs, const Series& as_given, const Column& order,
                   std::span<const double> marks) {
  const Buffer<double> steps = steps_by_tool(as_given, order.values, 1);
  const bool has_dates = order.time && order.time.clock != Clock::time_of_day;
  std::int64_t falls = 0;
  for (std::size_t row = 0; row < steps.size(); ++row)
    falls += steps[row] < 0 && (has_dates || marks[row] == 0) ? 1 : 0;
  if (comm.sum(falls) == 0) return false;
  return has_dates ||
         comm.sum(std::ranges::count(steps_by_tool(comm, logs, order.values, order.values), 0)) == 0;
}

/// Wear that is measured only now and then shows a new tool some rows late. Where the order is an age that
/// starts again, the tool begins there instead.
void move_to_restarts(const Series& logs, std::span<const double> wear, std::span<const double> order,
                      std::span<double> marks) {
  const Buffer<double> restarts = mark_resets(logs, order, {});
  Buffer<double> counts = sums_by_tool(logs, restarts);
  for (std::size_t row = 0; row < counts.size(); ++row)
    counts[row] = is_missing(wear[row]) ? kMissing : counts[row];
  const Buffer<double> counts_before = values_before(logs, counts);
  for (std::size_t row = 0; row < marks.size(); ++row)
    marks[row] = restarts[row] == 1 || (marks[row] == 1 && counts[row] == counts_before[row]) ? 1 : 0;
}

}  // namespace

std::string Resets::name() const {
  return fmt::format("{}{}{})", kResetsStart, column, fall ? fmt::format(", {}", *fall) : "");
}

std::optional<Resets> resets_named(std::string_view entry) {
  if (!entry.starts_with(kResetsStart) || !entry.ends_with(')')) return std::nullopt;
  std::string_view inside = entry.substr(kResetsStart.size(), entry.size() - kResetsStart.size() - 1);
  Resets resets;
  if (const std::size_t comma = inside.rfind(','); comma != std::string_view::npos) {
    const io::Cell fall = io::parse_cell(io::trim(inside.substr(comma + 1)), io::Decimal::point);
    if (fall.type != io::CellType::number || fall.value < 0)
      throw input_error(
          "[[group]]: {} needs the smallest drop that counts as a tool change, as a number of at least 0. An "
          "example is resets(VB, 40).",
          entry);
    resets.fall = fall.value;
    inside = inside.substr(0, comma);
  }
  inside = io::trim(inside);
  const bool is_quoted = inside.size() > 1 && inside.starts_with('`') && inside.ends_with('`');
  resets.column = is_quoted ? inside.substr(1, inside.size() - 2) : inside;
  return resets;
}

void resolve_resets(const DataFiles& files, std::vector<std::string>& group) {
  for (std::size_t i = 0; i < group.size(); ++i) {
    std::string& entry = group[i];
    if (!entry.starts_with(kResetsStart)) continue;
    if (std::ranges::count(entry, '(') > std::ranges::count(entry, ')') && i + 1 < group.size()) {
      entry += ", " + group[i + 1];
      group.erase(group.begin() + static_cast<std::ptrdiff_t>(i) + 1);
    }
    std::optional<Resets> resets = resets_named(entry);
    if (!resets || find_name(files.column_names(), entry)) continue;
    resets->column = resolve_column(files.column_names(), resets->column, files.first_path());
    entry = resets->name();
  }
  if (std::ranges::count_if(group, [](const std::string& entry) { return resets_named(entry).has_value(); }) >
      1)
    throw input_error("[[group]] takes one resets() at most.");
}

Table read_with_resets(const DataFiles& files, std::vector<ColumnRequest> requests, const Roles& roles,
                       ReadingReport* report) {
  const auto asked = std::ranges::find_if(requests, [&](const ColumnRequest& request) {
    return std::ranges::count(roles.group, request.name) > 0 && resets_named(request.name) &&
           !find_name(files.column_names(), request.name);
  });
  if (asked == requests.end()) return files.read(requests, report);
  const Resets resets = resets_named(asked->name).value();
  const bool required = asked->required;
  request_row_names(requests, roles, false);
  std::erase_if(requests, [&](const ColumnRequest& request) { return request.name == resets.name(); });
  request_column(requests, {resets.column, ColumnKind::number, required});
  Table table = files.read(requests, report);
  const Column* wear = table.find(resets.column);
  if (wear == nullptr) return table;
  if (required &&
      files.comm().sum(std::ranges::count_if(wear->values, is_missing)) == table.share.total_rows) {
    throw input_error(
        "The column \"{}\" in {} is empty, so it cannot show where a tool was changed. Name the tools' "
        "column "
        "with [[group]], or write [[group none]] if all rows are one tool's.",
        wear->name, files.first_path());
  }
  table.columns.push_back(tools_by_resets(files.comm(), table, roles, resets));
  return table;
}

Column tools_by_resets(const Communicator& comm, const Table& table, const Roles& roles,
                       const Resets& resets) {
  const Column& wear = table.column(resets.column);
  if (wear.is_text)
    throw input_error("[[group]]: {} needs numbers, and \"{}\" holds text.", resets.name(), wear.name);
  Roles outer = roles;
  std::erase(outer.group, resets.name());
  const Column logs = tools_of(comm, table, outer);
  Series series(comm, logs.values, logs.levels.size(), std::nullopt);
  Buffer<double> marks = mark_resets(series, wear.values, resets);
  const OptionalColumn order = complete_numbers(comm, table, roles.order);
  if (order && needs_sorting(comm, logs, series, table.column(roles.order), marks)) {
    series = Series(comm, logs.values, logs.levels.size(), order);
    marks = mark_resets(series, wear.values, resets);
  } else if (order && !table.column(roles.order).time) {
    move_to_restarts(series, wear.values, *order, marks);
  }
  Column tools{resets.name(), sums_by_tool(series, marks)};
  // Without other columns to name them, the tools of several files are numbered on.
  std::vector<double> firsts(logs.levels.size(), 1);
  if (tool_source(table, outer) == ToolSource::files) {
    const std::vector<double> lasts =
        most_by_tool(comm, logs, [&](std::size_t row) { return tools.values[row]; });
    for (std::size_t log = 1; log < firsts.size(); ++log) firsts[log] = firsts[log - 1] + lasts[log - 1] + 1;
  }
  for (std::size_t row = 0; row < tools.values.size(); ++row) tools.values[row] += of_row(firsts, logs, row);
  return tools;
}

Buffer<double> values_before(const Series& series, std::span<const double> values) {
  Buffer<double> before = series.arrange(values);
  ValueBefore state;
  series.scan(state, before);
  return series.put_back(std::move(before));
}

}  // namespace wearcast
