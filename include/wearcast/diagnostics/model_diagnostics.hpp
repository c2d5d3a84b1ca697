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

/// Pooled over the folds of one candidate.
struct ModelDiagnostics {
  /// In regression, for each row of the report's sample. They are missing where no fit held the row out.
  std::vector<double> predictions;
  /// Each fold's lowest and highest error, which a sample would lose.
  std::vector<LabelledPrediction> extremes;
  /// A tool may be listed once for each fold.
  std::vector<ToolSums> tools;
  std::vector<RoundLoss> rounds;
  /// The points of the ROC and PR curves; see `Errors`.
  std::vector<std::vector<CurvePoint>> curves;
};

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
