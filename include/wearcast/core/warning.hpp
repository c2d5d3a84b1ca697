#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace wearcast {

/// Checkpoints hold these numbers, so add new kinds at the end.
enum class WarningKind : std::uint8_t {
  /// Also all that come from a saved model, whose file keeps only the text.
  other,

  // Of the data.
  file_reading,
  data_preparation,
  rows_left_out,
  suspicious_feature,
  validation,
  label_cap,
  supported_age,

  // Of a fit.
  rounding_noise,
  features_left_out,
  lives_of_zero,
  censored_at_zero,
  absent_class,
  not_converged,
  unbounded_estimate,
  degenerate_fit,
  early_stopping_by_rows,
  constant_model,
  interval_coverage,
  failed_candidate,
  checkpoint,

  // Of scoring.
  unusable_values,
  filled_gaps,
  outside_link_range,
  flagged_rows,
  missing_predictions,
  training_tools,

  // Of a linear model's fit.
  dependent_features,
  fit_stopped,
  fit_stalled,
  mean_at_zero,

  // Of live records.
  partial_history,
  saved_state,

  // Of a run.
  memory,
};

/// Something that users should know, and that does not stop the work.
struct Warning {
  WarningKind kind = WarningKind::other;
  /// Whole sentences. They start with "Warning: " where they put the whole result in doubt.
  std::string text;
  /// The features that it is about, if it names any. Two warnings of one kind and subject say the same thing.
  std::string subject;

  bool operator==(const Warning&) const = default;
};

using Warnings = std::vector<Warning>;
using WarningHandler = std::function<void(const Warning&)>;

inline void ignore_warning(const Warning& /*warning*/) {}

}  // namespace wearcast
