#pragma once

#include <map>
#include <string>
#include <vector>

#include "wearcast/dataset/split.hpp"
#include "wearcast/diagnostics/sample_predictions.hpp"

namespace wearcast {

/// The forecasts of a fold are scored from a sample of about this many rows.
inline constexpr std::int64_t kMostScoredForecasts = 10000;

/// What one group of ranks works on.
struct FitContext {
  const Communicator& comm;
  const Dataset& data;
  /// See `Split::parts`.
  std::span<const double> parts;
  const Scoring& scoring;
  /// See `Split::forward`.
  bool forward = false;
  /// If set, each fit predicts it for the report, and is scored on its training rows by `metric`.
  const ReportSample* sample = nullptr;
  const Metric* metric = nullptr;
  KnownLifeModels* life_models = nullptr;
  /// With operating conditions, the adjustment that is fitted without each part.
  std::map<double, ConditionAdjustment> adjustments;
  /// Whether the labels call for a monotone filter, which fits of version 0.1.0 lack.
  bool has_rising_labels = false;
};

/// The outcome of one fit, on its way to rank 0.
struct Trial {
  /// If not empty, nothing else is set.
  std::string failure;
  bool converged = true;
  std::int64_t unseen_categories = 0;
  Warnings warnings;
  /// On the held-out rows, for each candidate of the series.
  std::vector<Errors> errors;
  /// The text of a model file.
  std::string model;
  /// See `FamilyResult`.
  std::string first_round;
  /// One for each of `errors`, or none for a forecast.
  std::vector<SamplePredictions> on_sample;
  /// Whether it comes from a checkpoint of format 1, whose errors have no `seen`.
  bool is_of_version_1 = false;

  std::string to_bytes() const;
  static Trial from_bytes(std::string_view bytes);
};

/// Fits the last of a series without `part`, and scores each of them on that part.
Trial validate(const FitContext& context, std::span<const Candidate> series, double part,
               const FitOptions& options);

/// Fits on all rows, as `train` does.
Trial refit(const FitContext& context, const Candidate& candidate, const FitOptions& options);

/// Roughly how long a fit takes, in passes over the rows.
double cost_of(const Candidate& candidate);

}  // namespace wearcast
