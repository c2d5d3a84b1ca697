#include "wearcast/pipeline/input_ranges.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "column_scans.hpp"
#include "wearcast/dataset/by_tool.hpp"
#include "wearcast/table/quantiles.hpp"
#include "wearcast/table/series.hpp"

namespace wearcast {
namespace {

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

/// Neighbouring masked rows of one tool.
struct Stretch {
  double tool;
  RowRange rows;
};

/// `tools` is missing in the rows that are not masked.
std::vector<Stretch> stretches_of(std::span<const double> tools) {
  // A stretch that has to be read again is then still in the cache.
  constexpr std::size_t kMostRows = 2048;
  std::vector<Stretch> stretches;
  for (std::size_t row = 0, end = 1; row < tools.size(); row = end++) {
    if (is_missing(tools[row])) continue;
    while (end < std::min(tools.size(), row + kMostRows) && tools[end] == tools[row]) ++end;
    stretches.push_back({tools[row], {row, end - row}});
  }
  return stretches;
}

/// Some of the values are present.
Runs runs_in(double tool, std::span<const double> values, const ValueScan& scan) {
  const std::int64_t rows = std::ssize(values) - scan.gaps;
  if (scan.least == scan.most) return {{tool, scan.least, rows}, {tool, scan.least, rows}, rows, rows};
  if (scan.gaps == 0 && !scan.repeats)
    return {{tool, values.front(), 1}, {tool, values.back(), 1}, rows, 1, true};
  Runs runs{{tool, *std::ranges::find_if_not(values, is_missing)}, {tool}, rows, 0, true};
  for (std::size_t i = 0; is_missing(values[i]) || values[i] == runs.first.value; ++i)
    runs.first.rows += is_missing(values[i]) ? 0 : 1;
  for (const double value : values) {
    if (is_missing(value)) continue;
    runs.last.rows = runs.last.rows * static_cast<std::int64_t>(value == runs.last.value) + 1;
    runs.last.value = value;
    runs.longest = std::max(runs.longest, runs.last.rows);
  }
  return runs;
}

/// A column on one rank's masked rows, or on those of several neighbouring ranks.
struct ColumnPart {
  double least = std::numeric_limits<double>::infinity();
  double most = -std::numeric_limits<double>::infinity();
  std::int64_t gaps = 0;
  Runs runs;
  /// The sampled values other than 0.
  std::size_t sampled = 0;

  void append(const ColumnPart& later) {
    least = std::min(least, later.least);
    most = std::max(most, later.most);
    gaps += later.gaps;
    if (later.runs.rows > 0) runs.append(later.runs);
    sampled += later.sampled;
  }
};

ColumnPart scan_column(std::span<const double> values, std::span<const Stretch> stretches) {
  ColumnPart part;
  for (const auto& [tool, rows] : stretches) {
    const std::span<const double> own = values.subspan(rows.first, rows.count);
    const ValueScan scan = scan_values(own);
    part.append(
        {scan.least, scan.most, scan.gaps, scan.gaps < std::ssize(own) ? runs_in(tool, own, scan) : Runs()});
  }
  return part;
}

/// Appends the `wanted` smallest sizes of the sampled values other than 0, and returns how many such values
/// there are.
std::size_t append_smallest(std::span<const double> values, std::span<const std::size_t> sample,
                            std::size_t wanted, std::vector<double>& smallest) {
  std::vector<double> sizes(sample.size());
  std::size_t count = 0;
  for (const std::size_t row : sample) {
    sizes[count] = std::abs(values[row]);
    count += sizes[count] > 0 ? 1 : 0;
  }
  const std::span<double> kept = std::span(sizes).first(count);
  sort_values(kept);
  std::ranges::copy(kept.first(std::min(wanted, count)), std::back_inserter(smallest));
  return count;
}

double share_of_empty_tools(const Communicator& comm, const Column& tools, const Column& column) {
  const std::vector<double> has_value =
      most_by_tool(comm, tools, [&](std::size_t row) { return is_missing(column.values[row]) ? 0 : 1; });
  const auto empty = static_cast<double>(std::ranges::count(has_value, 0));
  return empty / (empty + static_cast<double>(std::ranges::count(has_value, 1)));
}

/// The rows that the ranges are taken on.
struct RangeRows {
  const Communicator& comm;
  /// Missing in the rows that are not masked.
  const Column& tools;
  const Series& series;
  std::vector<Stretch> stretches;
  std::vector<std::size_t> sample;
  /// Enough of a column's smallest sampled sizes to hold the first percentile.
  std::size_t smallest_count;
};

void append_ranges(const RangeRows& on, std::span<const Column* const> columns,
                   std::vector<InputRange>& ranges) {
  std::vector<ColumnPart> parts;
  std::vector<double> smallest;
  for (const Column* column : columns) {
    ColumnPart& part = parts.emplace_back(on.series.moves_rows()
                                              ? scan_column(on.series.arrange(column->values), on.stretches)
                                              : scan_column(column->values, on.stretches));
    part.sampled = append_smallest(column->values, on.sample, on.smallest_count, smallest);
  }
  parts = on.comm.concatenate(parts);
  smallest = on.comm.concatenate(smallest);

  std::vector<ColumnPart> wholes(columns.size());
  std::vector<std::vector<double>> sizes(columns.size());
  auto next = smallest.begin();
  for (std::size_t k = 0; k < parts.size(); ++k) {
    wholes[k % columns.size()].append(parts[k]);
    const auto count = static_cast<std::ptrdiff_t>(std::min(on.smallest_count, parts[k].sampled));
    std::copy_n(next, count, std::back_inserter(sizes[k % columns.size()]));
    next += count;
  }
  for (std::size_t j = 0; j < columns.size(); ++j) {
    const ColumnPart& whole = wholes[j];
    if (whole.least > whole.most) continue;
    InputRange& range = ranges.emplace_back(
        InputRange{.column = columns[j]->name, .gaps = whole.gaps, .is_text = columns[j]->is_text});
    if (range.gaps > 0) range.empty_tools = share_of_empty_tools(on.comm, on.tools, *columns[j]);
    if (range.is_text) continue;
    range.least = whole.least;
    range.most = whole.most;
    range.longest_run = whole.runs.changes_in_a_tool ? whole.runs.longest : 0;
    sort_values(sizes[j]);
    if (whole.sampled > 0)
      range.small_size = whole.sampled < 100 ? sizes[j][0] / 10 : sizes[j][whole.sampled / 100];
  }
}

}  // namespace

std::vector<InputRange> input_ranges(const Communicator& comm, const Problem& problem, const Table& table,
                                     const Column& all_tools, const RowMask& rows) {
  const Series series(comm, all_tools.values, all_tools.levels.size(), std::nullopt);
  // A copy could be the peak of a fit's memory, and most fits have no row to leave out.
  std::optional<Column> masked;
  if (std::ranges::count(rows, 0) > 0) {
    Buffer<double>& values = masked.emplace(all_tools).values;
    for (std::size_t row = 0; row < rows.size(); ++row) values[row] = rows[row] != 0 ? values[row] : kMissing;
  }
  const Column& tools = masked ? *masked : all_tools;
  constexpr std::int64_t kSampledRows = 2000;
  RangeRows on{comm, tools, series,
               series.moves_rows() ? stretches_of(series.arrange(tools.values)) : stretches_of(tools.values),
               sample_rows(comm, table.share, rows, kSampledRows)};
  on.smallest_count = static_cast<std::size_t>(comm.sum(std::ssize(on.sample))) / 100 + 1;

  std::vector<const Column*> columns;
  for (const ColumnRequest& input : scoring_columns(problem, false))
    columns.push_back(&table.column(input.name));
  // Every rank gets every rank's part of these columns.
  constexpr std::size_t kColumnsAtOnce = 256;
  std::vector<InputRange> ranges;
  for (std::size_t first = 0; first < columns.size(); first += kColumnsAtOnce)
    append_ranges(on, std::span(columns).subspan(first, std::min(kColumnsAtOnce, columns.size() - first)),
                  ranges);
  return ranges;
}

}  // namespace wearcast
