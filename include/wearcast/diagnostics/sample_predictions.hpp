#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "wearcast/diagnostics/model_diagnostics.hpp"

namespace wearcast {

/// One fit's predictions on the report's sample, and its errors. A `ModelDiagnostics` pools those of all
/// folds.
struct SamplePredictions {
  /// On the sample's training rows, by the study's metric.
  double training_score = kMissing;
  /// Of the sample's held-out rows alone.
  std::vector<double> predictions;
  std::vector<LabelledPrediction> extremes;
  std::vector<ToolSums> tools;
  std::vector<RoundLoss> rounds;
  /// `append_to` leaves these out, since older checkpoints lack them.
  std::vector<TracedRow> worst_tool_rows;

  /// Collective. Sets `extremes` and `tools` from the masked rows of all the data, which gave `errors`.
  void add_row_errors(const Communicator& comm, const Dataset& data, const RowMask& rows,
                      const Predictions& predicted, const ClassSettings& settings, const Errors& errors);

  /// Collective, after `add_row_errors`. `position_of` gives a row's position in the input, from 0.
  void trace_worst_tools(const Communicator& comm, const ReportSample& sample, const Dataset& data,
                         const RowMask& rows, std::span<const double> predicted,
                         const std::function<std::int64_t(std::size_t)>& position_of);

  /// Adds only the predictions. `held_out` marks the rows of the sample that they are for.
  void add_predictions_to(ModelDiagnostics& pooled, const RowMask& held_out) const;
  void add_to(ModelDiagnostics& pooled, const RowMask& held_out) const;

  void append_to(std::string& bytes) const;
  static SamplePredictions take_from(std::string_view& bytes);
};

/// Scores one fit on the report's sample. It makes no collective call.
struct SampleScorer {
  const ReportSample& sample;
  const Pipeline& pipeline;
  /// The sample's rows that the fit learned from, and those that it is scored on.
  RowMask training;
  RowMask held_out;
  const Scoring& scoring;
  /// Without one, there is no training score.
  const Metric* metric = nullptr;

  /// Given the predictions for the sample's rows.
  SamplePredictions score(const Predictions& predictions) const;
  /// Predicts the sample with each of the ascending limits on the model's rounds. If the model improves by
  /// round, each result has the losses of a dozen rounds too.
  std::vector<SamplePredictions> score_stages(std::span<const std::size_t> limits) const;
};

}  // namespace wearcast
