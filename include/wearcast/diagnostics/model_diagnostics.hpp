#pragma once

// What a report shows of a model beyond its scores. It is gathered as each fit is scored, so that a report
// repeats no fit.

#include <vector>

#include "wearcast/diagnostics/report_sample.hpp"
#include "wearcast/metrics/tool_errors.hpp"
#include "wearcast/pipeline/pipeline.hpp"

namespace wearcast {

/// With more tools than this, errors are not summed by tool.
inline constexpr std::size_t kMostScoredTools = 10000;

/// Squared errors or log losses on the report's sample, after so many boosting rounds.
struct RoundLoss {
  struct Sum {
    double loss = 0;
    double weight = 0;
  };

  std::int64_t rounds = 0;
  Sum training;
  Sum held_out;
};

struct LabelledPrediction {
  double label = 0;
  double prediction = 0;
};

/// A report draws so many of the tools with the largest errors over time, each from about so many rows or
/// more.
inline constexpr std::size_t kWorstTools = 3;
inline constexpr std::int64_t kRowsOfWorstTool = 100;

/// One row of a tool that is drawn over time.
struct TracedRow {
  double tool = 0;
  double time = 0;
  /// See `RowStage`.
  double age = 0;
  double label = 0;
  /// 0 if the row is censored.
  double failed = 0;
  /// With two classes, the probability of the second.
  double prediction = 0;
};

/// Pooled over the folds of one candidate.
struct ModelDiagnostics {
  /// In regression, for each row of the report's sample. They are missing where no fit held the row out.
  std::vector<double> predictions;
  /// Each fold's lowest and highest error, which a sample would lose.
  std::vector<LabelledPrediction> extremes;
  /// A tool may be listed once for each fold.
  std::vector<ToolSums> tools;
  /// Of each fold's worst tools, where the sample has too few of their rows to draw them.
  std::vector<TracedRow> worst_tool_rows;
  std::vector<RoundLoss> rounds;
  /// The points of the ROC and PR curves; see `Errors`.
  std::vector<std::vector<CurvePoint>> curves;
};

/// What a report draws of a saved model's predictions.
struct ScoredSample {
  ReportSample sample;
  ModelDiagnostics diagnostics;
};

/// Collective. `errors` are those of the `predictions` on all labelled rows.
ScoredSample sample_scored_rows(const Communicator& comm, const Dataset& data, const Predictions& predictions,
                                const ClassSettings& settings, Errors errors);

/// How a model does on the rows that it was fitted on.
struct TrainingFit {
  /// On a sample of a large table, since scoring all of it would take a good part of the fit's time.
  Metrics metrics;
  Metrics baseline;
  ReportSample sample;
  ModelDiagnostics diagnostics;
  /// For a forecast, whose `baseline` is the last value and which has no sample.
  Metrics last_period;
};

/// Copies of the training rows on which a model is assessed. They are taken apart from the assessment, since
/// a fit may free the table.
struct AssessedRows {
  /// Collective. Without `report`, there is no sample for one.
  AssessedRows(const Communicator& comm, const Dataset& data, const ReportColumns* report);

  /// Their positions in this rank's share of the data.
  std::vector<std::size_t> rows;
  /// The position of that share's first row in the data.
  std::int64_t first_row = 0;
  Table table;
  /// The copied rows no longer know their files.
  Column tools;
  std::optional<ReportSample> sample;
};

/// Collective. Without a sample for a report, only the `metrics` are set. The table of `data` is read
/// only for a model with windows.
TrainingFit assess_training(const Communicator& comm, const Dataset& data, AssessedRows rows,
                            const Pipeline& pipeline);

}  // namespace wearcast
