#include <algorithm>

#include "wearcast/dataset/lives.hpp"
#include "wearcast/dataset/split.hpp"
#include "wearcast/diagnostics/sample_predictions.hpp"

namespace wearcast {

void SamplePredictions::trace_worst_tools(const Communicator& comm, const ReportSample& sample,
                                          const Dataset& data, const RowMask& rows,
                                          std::span<const double> predicted,
                                          const std::function<std::int64_t(std::size_t)>& position_of) {
  if (!sample.needs_worst_tools) return;
  std::vector<ToolSums> worst = tools;
  std::ranges::stable_sort(worst, std::greater(),
                           [](const ToolSums& own) { return own.squares / own.weight; });
  worst.resize(std::min(worst.size(), kWorstTools));
  const Labels& labels = data.labels;
  const RowStages stages{ages_of(data.problem, data.table)};
  const Column* order = sample.times.name.empty() ? nullptr : &data.table.column(sample.times.name);
  std::vector<TracedRow> own;
  for (const ToolSums& sums : worst) {
    const auto tool = static_cast<double>(sums.tool);
    if (data.problem.class_count() == 0 &&
        std::ranges::count(sample.labels.tools.values, tool) >= kRowsOfWorstTool)
      continue;
    const RowMask of_tool = both(held_out_rows(labels.tools.values, tool), rows);
    for (const std::size_t row : sample_rows(comm, data.table.share, of_tool, kRowsOfWorstTool)) {
      if (labels.present[row] == 0) continue;
      own.push_back({tool, order != nullptr ? order->values[row] : static_cast<double>(position_of(row) + 1),
                     stages[row].age, labels.values[row], static_cast<double>(labels.failed[row]),
                     predicted[row]});
    }
  }
  worst_tool_rows = comm.concatenate(own);
  // The order must not depend on which rank holds which tool.
  std::ranges::stable_sort(worst_tool_rows, {}, &TracedRow::tool);
}

}  // namespace wearcast
