#pragma once

#include <string>
#include <vector>

#include "wearcast/metrics/metrics.hpp"
#include "wearcast/pipeline/interval.hpp"

namespace wearcast {

struct ToolErrors {
  std::string tool;
  std::int64_t rows = 0;
  Scores scores;
};

/// Collective. For each tool with a known label, in the input's order: `rmse`, `mae` and `bias`, the mean of
/// the predictions less the labels. With classes, `predictions` are the chosen ones and give the `accuracy`.
std::vector<ToolErrors> errors_by_tool(const Communicator& comm, const Share& share, const Column& tools,
                                       const Labels& labels, std::span<const double> predictions,
                                       bool has_classes);

/// Collective. The `coverage` and `mean_width`. With `censoring`, rows count as in the weighted RMSE.
Scores interval_scores(const Communicator& comm, const Interval& interval, const Labels& labels,
                       const RowMask& scored, std::span<const double> predictions,
                       const std::optional<CensoringCurve>& censoring);

}  // namespace wearcast
