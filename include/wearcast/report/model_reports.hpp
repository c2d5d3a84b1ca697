#pragma once

#include "wearcast/diagnostics/input_effects.hpp"
#include "wearcast/report/report.hpp"
#include "wearcast/selection/study.hpp"

namespace wearcast {

/// What the reports of `train` and `tune` share.
struct RunFacts {
  const Problem& problem;
  RowCounts counts;
  /// The warnings about the features.
  std::span<const std::string> warnings;
  Provenance provenance;
  /// Of the best model, if it has a lookback. The report's sample has no windows to explain.
  std::vector<InputEffect> effects_of_windows;
};

/// Rank 0 only. The study has a sample.
Report study_report(const Study& study, const Split& split, const RunFacts& run);

Report training_report(const Pipeline& pipeline, const TrainingFit& fit, const RunFacts& run);

/// A detector's alarms, on its training rows or on others.
Report anomaly_report(const Pipeline& detector, const Metrics& metrics, const RunFacts& run,
                      bool is_of_training);

}  // namespace wearcast
