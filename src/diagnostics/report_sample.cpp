#include "wearcast/diagnostics/report_sample.hpp"

#include <algorithm>

#include "wearcast/dataset/by_tool.hpp"
#include "wearcast/dataset/split.hpp"
#include "wearcast/dataset/tools.hpp"
#include "wearcast/dataset/units.hpp"

namespace wearcast {
namespace {

constexpr std::int64_t kSampledRows = 3000;
/// Every rank holds the sample, and every fit scores it.
constexpr std::int64_t kMostCells = 2000000;
constexpr std::size_t kTracedTools = 6;
constexpr std::int64_t kTracedRows = 900;

/// Tools with a known life come first, and of those the test set's. Among equals the choice is seeded.
std::vector<std::size_t> tools_to_trace(const Communicator& comm, const Dataset& data, const Column& tools,
                                        OptionalColumn parts) {
  const std::vector<double> merits = most_by_tool(comm, tools, [&](std::size_t row) {
    const double part = parts ? (*parts)[row] : 0;
    if (is_missing(part) || part == Split::kTrainingOnly) return kMissing;
    const bool failed =
        data.labels.position ? data.labels.position->events[row] == 1 : data.labels.failed[row] != 0;
    return (failed ? 2.0 : 0.0) + (part == Split::kTest ? 1 : 0);
  });
  const std::vector<std::int64_t> rows =
      count_codes(comm, tools.values, data.labels.present, tools.levels.size());
  std::vector<std::size_t> sequence = shuffled_units(tools, {0, Purpose::row_sample});
  std::erase_if(sequence, [&](std::size_t tool) { return merits[tool] < 0 || rows[tool] < 3; });
  std::ranges::stable_sort(sequence, std::greater(), [&](std::size_t tool) { return merits[tool]; });
  sequence.resize(std::min(sequence.size(), kTracedTools));
  return sequence;
}

}  // namespace

std::vector<std::size_t> ReportSample::rows_in(const Share& share) const {
  std::vector<std::size_t> own;
  for (const std::int64_t row : rows) {
    if (row >= share.first_row && row < share.end_row())
      own.push_back(static_cast<std::size_t>(row - share.first_row));
  }
  return own;
}

ReportSample make_report_sample(const Communicator& comm, const Dataset& data, const ReportColumns& columns,
                                OptionalColumn parts) {
  const Table& table = data.table;
  const std::int64_t affordable = std::max<std::int64_t>(200, kMostCells / std::ssize(table.columns));
  const std::vector<std::size_t> drawn =
      sample_rows(comm, table.share, data.labels.present, std::min(kSampledRows, affordable));
  ReportSample sample{.by_group = tool_source(table, data.problem.roles) == ToolSource::columns};
  const Column* order = table.find(data.problem.roles.order);
  const bool has_times = order != nullptr && !order->is_text;
  const bool has_series = has_times || sample.by_group || table.files.size() > 1;
  if (has_series && data.problem.class_count() == 0)
    sample.traced = tools_to_trace(comm, data, data.labels.tools, parts);
  sample.is_complete = comm.sum(std::ssize(drawn)) == count_rows(comm, data.labels.present);
  // The sample keeps no probabilities of classes.
  const bool lacks_rows =
      data.problem.class_count() == 2 ? has_series : !sample.traced.empty() && !sample.is_complete;
  // A fit on a copy of some rows does not know their numbers in the input.
  sample.needs_worst_tools = lacks_rows && (has_times || !columns.row_numbers);
  std::vector<std::size_t> rows = drawn;
  for (const std::size_t tool : sample.traced) {
    const RowMask own =
        both(held_out_rows(data.labels.tools.values, static_cast<double>(tool)), data.labels.present);
    std::ranges::copy(
        sample_rows(comm, table.share, own, std::min(kTracedRows, affordable) / std::ssize(sample.traced)),
        std::back_inserter(rows));
  }
  std::ranges::sort(rows);
  rows.erase(std::unique(rows.begin(), rows.end()), rows.end());

  const auto gathered = [&](const Column& column) {
    const std::vector<double> values = gather_rows(comm, column.values, rows);
    return column.with({values.begin(), values.end()});
  };
  std::ranges::transform(table.columns, std::back_inserter(sample.table.columns), gathered);
  sample.parts =
      parts ? gather_rows(comm, *parts, rows) : std::vector<double>(sample.table.columns[0].values.size());
  sample.table.share = Share::of(std::ssize(sample.parts), 0, 1);
  sample.labels = read_labels(Communicator::self(), sample.table, data.problem);
  sample.labels.tools = gathered(data.labels.tools);
  for (const std::size_t row : rows) {
    sample.sampled.push_back(std::ranges::binary_search(drawn, row) ? 1 : 0);
    sample.rows.push_back(table.share.first_row + static_cast<std::int64_t>(row));
  }
  sample.sampled = comm.concatenate(sample.sampled);
  sample.rows = comm.concatenate(sample.rows);
  for (const std::int64_t row : sample.rows) sample.times.values.push_back(static_cast<double>(row + 1));
  if (columns.row_numbers) sample.times = gathered({.values = *columns.row_numbers});
  if (has_times) sample.times = gathered(*order);
  return sample;
}

}  // namespace wearcast
