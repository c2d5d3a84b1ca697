#pragma once

#include <string>
#include <vector>

#include "wearcast/metrics/metrics.hpp"
#include "wearcast/pipeline/interval.hpp"

namespace wearcast {

/// The weighted errors of one tool's rows. An error is the prediction less the label or, with classes, 1 for
/// a wrong class.
struct ToolSums {
  std::int64_t tool = 0;
  double weight = 0;
  double errors = 0;
  double squares = 0;
};

/// From resampling whole tools. A tool may be listed several times. There is none for a single tool.
std::optional<Confidence> confidence_from_tools(std::span<const ToolSums> sums, bool has_classes);

struct ToolErrors {
  std::string tool;
  std::int64_t rows = 0;
  Scores scores;
  ToolSums sums;
};

/// Collective. For each tool with a known label, in the input's order: `rmse`, `mae` and `bias`, the mean of
/// the predictions less the labels. With classes, `predictions` are the chosen ones and give the `accuracy`.
std::vector<ToolErrors> errors_by_tool(const Communicator& comm, const Share& share, const Column& tools,
                                       const Labels& labels, std::span<const double> predictions,
                                       bool has_classes);

/// Collective. The `coverage` and `mean_width`, and the coverage in each third of life and below a cap. With
/// `censoring`, rows count as in the weighted RMSE, and their stage of life is not known.
Scores interval_scores(const Communicator& comm, const Interval& interval, const Dataset& data,
                       const RowMask& scored, std::span<const double> predictions, const RowStages& stages,
                       const std::optional<CensoringCurve>& censoring);

}  // namespace wearcast
