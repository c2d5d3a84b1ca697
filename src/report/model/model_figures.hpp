// The parts of the pages of `train` and `tune`.
#pragma once

#include "page.hpp"
#include "wearcast/report/model_reports.hpp"

namespace wearcast::report {

/// One model, with what is known of its predictions.
struct ReportedModel {
  /// Its model may have only its first round; see `Model::first_round`.
  const Pipeline& pipeline;
  const ReportSample& sample;
  const ModelDiagnostics& diagnostics;
  /// Whether the predictions are out of fold, rather than for its own training rows.
  bool is_held_out = true;

  const std::string& name() const { return pipeline.candidate.family->name; }
  std::string label() const { return pipeline.problem.terms.label.title(); }
  /// The evenly drawn rows of the sample that have a prediction, outside the test set.
  RowMask rows() const;
};

/// "RMSE", "log loss"
std::string metric_title(std::string_view name);
std::string score_text(std::string_view name, double value);
/// The scores that a table of models has room for.
std::vector<std::string> shown_metrics(const Problem& problem, const Metrics& metrics,
                                       const std::string& ranked_by);
/// The warnings of the run and of the model, as notes for the page.
std::vector<Note> caveats(const RunFacts& run, std::span<const Warning> of_model);

/// Adds the sections on its predictions: one under `title`, one by tool and one over time.
void add_prediction_sections(const ReportedModel& reported, const Metrics& metrics, std::string title,
                             Page& page);
void add_class_figures(const ReportedModel& reported, const Metrics& metrics, Page& page);
void add_lives(const ReportedModel& reported, Page& page);
void add_survival(const ReportedModel& reported, Page& page);
void add_tool_errors(const ReportedModel& reported, Page& page);
/// `chosen` is the number of rounds to mark, or 0.
void add_rounds(const ReportedModel& reported, std::size_t chosen, Page& page);
/// For a network.
void add_epochs(const Pipeline& pipeline, Page& page);
void add_parameter_curves(const FamilyResult& family, const Metric& metric, Page& page);
/// A section on how much each input column moves the predictions, and in which direction. The model is whole.
void add_inputs(const Pipeline& pipeline, const ReportSample& sample, const RunFacts& run, Page& page);
/// A section on the alert threshold and its costs, if the model has one.
void add_replacement(const Pipeline& pipeline, Page& page);
void add_learning_curve(const Study& study, Page& page);
/// Importances or coefficients.
void add_weights(const ReportedModel& reported, Page& page);
void add_coefficient_table(const ReportedModel& reported, Page& page);
void add_tree(const Pipeline& pipeline, Page& page);

/// The errors of a model or a baseline, under its name.
struct NamedForecasts {
  std::string name;
  const ForecastErrors& errors;
  bool is_baseline = false;
};

/// Adds the sections on forecasts: those of the first model against the truth, and all errors by step and by
/// signal.
void add_forecast_sections(const Problem& problem, std::span<const NamedForecasts> models, Page& page);
/// "Predicting wear", "Forecasting 7 signals, 96 steps ahead"
std::string page_title(const Problem& problem);

/// The baseline that a model is compared with: for a forecast, the better of the two.
struct Baseline {
  const Metrics& metrics;
  /// "without features", "repeating the last value"
  const char* name;
};
Baseline baseline_to_beat(const Problem& problem, const Metric& metric, const Metrics& plain,
                          const Metrics& last_period);

/// The parameters whose values differ among the candidates that have not failed.
std::vector<std::string> searched_parameters(const FamilyResult& family);

}  // namespace wearcast::report
