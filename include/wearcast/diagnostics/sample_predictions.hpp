#pragma once

#include "wearcast/diagnostics/fit_diagnostics.hpp"

namespace wearcast {

/// One fit's part of a candidate's `FitDiagnostics`.
struct SamplePredictions {
  /// On the probe's training rows, by the study's metric.
  double training_score = kMissing;
  /// Of the probe's held-out rows alone.
  std::vector<double> predictions;
  std::vector<Miss> misses;
  std::vector<ToolSums> tools;
  std::vector<RoundLoss> rounds;

  void append_to(std::string& bytes) const;
  static SamplePredictions take_from(std::string_view& bytes);
};

/// Which of the probe's rows a fit learned from, and which it is scored on.
struct ProbeRows {
  RowMask training;
  RowMask held_out;
};

/// From the predictions for the probe's rows. Given no `metric`, there is no training score.
SamplePredictions glimpse_of(const ReportSample& probe, const ProbeRows& rows, const Pipeline& pipeline,
                             const Predictions& predictions, const Scoring& scoring, const Metric* metric);

/// The same for each of the ascending `tree_counts`, which are one 0 for a linear model, and with boosting's
/// rounds. Each rank scores the probe by itself.
std::vector<SamplePredictions> glimpse_probe(const ReportSample& probe, const ProbeRows& rows,
                                             const Pipeline& pipeline,
                                             std::span<const std::size_t> tree_counts, const Scoring& scoring,
                                             const Metric* metric);

/// The rows that gave `errors`.
struct ScoredRows {
  const Dataset& data;
  const RowMask& rows;
  std::span<const double> tools;
  std::size_t tool_count;
};

/// Collective. Sets the glimpse's `misses` and `tools`.
void glimpse_rows(const Communicator& comm, const ScoredRows& scored, const Predictions& predictions,
                  const Parameters& parameters, const Errors& errors, SamplePredictions& glimpse);

/// The predictions alone.
void add_predictions(const SamplePredictions& glimpse, const RowMask& held_out, FitDiagnostics& evidence);
void add_glimpse(const SamplePredictions& glimpse, const RowMask& held_out, FitDiagnostics& evidence);

}  // namespace wearcast
