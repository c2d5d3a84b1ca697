#include "wearcast/pipeline/input_ranges.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "wearcast/dataset/by_tool.hpp"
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

/// The runs of equal values in one rank's masked rows, or in those of several neighbouring ranks.
struct Runs {
  Run first;
  Run last;
  std::int64_t rows = 0;
  std::int64_t longest = 0;
  bool changes_in_a_tool = false;

  void append(const Runs& later) {
    const bool joins = last.goes_on_in(later.first);
    const std::int64_t joined = later.first.rows + (joins ? last.rows : 0);
    changes_in_a_tool |= later.changes_in_a_tool || (!joins && last.tool == later.first.tool);
    longest = std::max({longest, later.longest, joined});
    if (rows == 0 || (joins && first.rows == rows)) first = {later.first.tool, later.first.value, joined};
    last = later.last;
    if (later.last.rows == later.rows) last.rows = joined;
    rows += later.rows;
  }
};

/// `tools` is missing in the rows that are not masked.
std::int64_t longest_run(const Communicator& comm, std::span<const double> tools,
                         std::span<const double> values) {
  Runs own;
  for (std::size_t row = 0; row < values.size(); ++row) {
    // Most readings differ from the one before, and then nothing counts but the last of them.
    if (own.changes_in_a_tool && row > 0 && own.last.goes_on_in({tools[row - 1], values[row - 1]})) {
      const std::size_t start = row;
      while (row + 1 < values.size() && tools[row] == own.last.tool &&
             std::islessgreater(values[row], values[row - 1]))
        ++row;
      own.rows += static_cast<std::int64_t>(row - start);
      if (row > start) own.last = {own.last.tool, values[row - 1], 1};
    }
    const Run run{tools[row], values[row], 1};
    if (!is_missing(run.tool) && !is_missing(run.value)) own.append({run, run, 1});
  }
  Runs all;
  for (const Runs& runs : comm.all_gather(own)) {
    if (runs.rows > 0) all.append(runs);
  }
  return all.changes_in_a_tool ? all.longest : 0;
}

InputRange range_of(const Communicator& comm, const Column& column, const RowMask& rows) {
  // In locals, which the mask's bytes cannot alias.
  double least = kInfinity;
  double most = -kInfinity;
  std::int64_t gaps = 0;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    if (rows[row] == 0) continue;
    const double value = column.values[row];
    if (value >= least && value <= most) continue;
    gaps += is_missing(value) ? 1 : 0;
    least = std::min(least, value);
    most = std::max(most, value);
  }
  InputRange range{column.name, least, most};
  comm.min({&range.least, 1});
  comm.max({&range.most, 1});
  range.gaps = comm.sum(gaps);
  return range;
}

double share_of_empty_tools(const Communicator& comm, const Column& tools, const Column& column) {
  const std::vector<double> has_value =
      most_by_tool(comm, tools, [&](std::size_t row) { return is_missing(column.values[row]) ? 0 : 1; });
  const auto empty = static_cast<double>(std::ranges::count(has_value, 0));
  return empty / (empty + static_cast<double>(std::ranges::count(has_value, 1)));
}

double small_size_of(const Communicator& comm, const Column& column, std::span<const std::size_t> sample) {
  std::vector<double> sizes = gather_rows(comm, column.values, sample);
  for (double& size : sizes) size = size == 0 ? kMissing : std::abs(size);
  sort_present(sizes);
  return sizes.size() < 100 ? (sizes.empty() ? 0 : sizes[0] / 10) : sizes[sizes.size() / 100];
}

}  // namespace

std::vector<InputRange> input_ranges(const Communicator& comm, const Problem& problem, const Table& table,
                                     const Column& all_tools, const RowMask& rows) {
  Column tools = all_tools;
  const Series series(comm, tools.values, tools.levels.size(), std::nullopt);
  for (std::size_t row = 0; row < rows.size(); ++row)
    tools.values[row] = rows[row] != 0 ? tools.values[row] : kMissing;
  const Buffer<double> tool_of = series.arrange(tools.values);
  constexpr std::int64_t kSampledRows = 2000;
  const std::vector<std::size_t> sample = sample_rows(comm, table.share, rows, kSampledRows);
  std::vector<InputRange> ranges;
  for (const ColumnRequest& input : scoring_columns(problem, false)) {
    const Column& column = table.column(input.name);
    InputRange range = range_of(comm, column, rows);
    if (range.least > range.most) continue;
    if (range.gaps > 0) range.empty_tools = share_of_empty_tools(comm, tools, column);
    if (column.is_text) {
      ranges.push_back(
          {.column = range.column, .gaps = range.gaps, .empty_tools = range.empty_tools, .is_text = true});
      continue;
    }
    range.small_size = small_size_of(comm, column, sample);
    range.longest_run = series.moves_rows() ? longest_run(comm, tool_of, series.arrange(column.values))
                                            : longest_run(comm, tool_of, column.values);
    ranges.push_back(std::move(range));
  }
  return ranges;
}

}  // namespace wearcast
