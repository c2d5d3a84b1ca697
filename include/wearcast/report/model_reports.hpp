#pragma once

#include "wearcast/dataset/display_names.hpp"
#include "wearcast/diagnostics/input_effects.hpp"
#include "wearcast/report/report.hpp"
#include "wearcast/selection/study.hpp"

namespace wearcast {

/// What the reports of `train`, `tune` and `evaluate` share.
struct RunFacts {
  const Problem& problem;
  RowCounts counts;
  /// The warnings about the features or, in `evaluate`, about the scored rows.
  std::span<const std::string> warnings;
  Provenance provenance;
  DisplayNames display_names;
  /// Of the best model, if it has a lookback. The report's sample has no windows to explain.
  std::vector<InputEffect> effects_of_windows;
};

/// Rank 0 only. The study has a sample.
Report study_report(const Study& study, const Split& split, const RunFacts& run);

Report training_report(const Pipeline& pipeline, const TrainingFit& fit, const RunFacts& run);

/// A saved model's errors on labelled rows. `of_new_tools` has no rows unless the model was trained on some
/// of the tools and not on others.
Report evaluation_report(const Pipeline& model, const Metrics& metrics, const Metrics& of_new_tools,
                         const ScoredSample& scored, const RunFacts& run);
/// The same for a forecaster.
Report evaluation_report(const Pipeline& model, const Metrics& metrics, const ForecastBaselines& baselines,
                         const RunFacts& run);

/// A detector's alarms, on its training rows or on others.
Report anomaly_report(const Pipeline& detector, const Metrics& metrics, const RunFacts& run,
                      bool is_of_training);

}  // namespace wearcast
