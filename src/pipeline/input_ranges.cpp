#include "wearcast/pipeline/input_ranges.hpp"

#include <algorithm>
#include <limits>

#include "wearcast/pipeline/units.hpp"
#include "wearcast/table/series.hpp"

namespace wearcast {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

struct Run {
  double tool = kMissing;
  double value = kMissing;
  std::int64_t rows = 0;

  bool goes_on_in(const Run& later) const { return tool == later.tool && value == later.value; }
};

/// Of one rank's rows.
struct Runs {
  Run first;
  Run last;
  std::int64_t longest = 0;
  std::int64_t rows = 0;
  std::int64_t count = 0;
};

Runs find_runs(std::span<const double> tools, std::span<const double> values) {
  Runs runs{.rows = std::ssize(values)};
  for (std::size_t row = 0; row < values.size(); ++row) {
    const Run next{tools[row], values[row], 1};
    runs.last = {next.tool, next.value, runs.last.goes_on_in(next) ? runs.last.rows + 1 : 1};
    if (runs.last.rows == static_cast<std::int64_t>(row) + 1) runs.first = runs.last;
    runs.longest = std::max(runs.longest, runs.last.rows);
    runs.count += runs.last.rows == 1 ? 1 : 0;
  }
  return runs;
}

std::int64_t longest_of(const std::vector<Runs>& by_rank, std::int64_t tools) {
  std::int64_t count = 0;
  std::int64_t longest = 0;
  Run open;
  for (const Runs& runs : by_rank) {
    if (runs.rows == 0) continue;
    const std::int64_t carried = open.goes_on_in(runs.first) ? open.rows : 0;
    longest = std::max({longest, runs.longest, carried + runs.first.rows});
    count += runs.count - (carried > 0 ? 1 : 0);
    open = runs.last;
    if (runs.last.rows == runs.rows) open.rows += carried;
  }
  return count > tools ? longest : 0;
}

InputRange range_of(const Communicator& comm, const Column& column, const RowMask& rows) {
  InputRange range{column.name, kInfinity, -kInfinity};
  for (std::size_t row = 0; row < rows.size(); ++row) {
    if (rows[row] == 0) continue;
    const double value = column.values[row];
    range.gaps += is_missing(value) ? 1 : 0;
    range.least = std::min(range.least, value);
    range.most = std::max(range.most, value);
  }
  comm.min({&range.least, 1});
  comm.max({&range.most, 1});
  range.gaps = comm.sum(range.gaps);
  return range;
}

}  // namespace

std::vector<InputRange> input_ranges(const Communicator& comm, const Problem& problem, const Table& table,
                                     const RowMask& rows) {
  const Column tools = units_by_columns(comm, table, RowMask(rows.size(), 1), problem.roles.group, true);
  const Series series(comm, tools.values, tools.levels.size(), std::nullopt);
  const Buffer<double> tool_of = series.arrange(tools.values);
  std::vector<InputRange> ranges;
  for (const ColumnRequest& input : scoring_columns(problem, false)) {
    const Column& column = table.column(input.name);
    if (column.is_text) continue;
    InputRange range = range_of(comm, column, rows);
    if (range.least > range.most) continue;
    range.longest_run = longest_of(comm.all_gather(find_runs(tool_of, series.arrange(column.values))),
                                   std::ssize(tools.levels));
    ranges.push_back(std::move(range));
  }
  return ranges;
}

}  // namespace wearcast
