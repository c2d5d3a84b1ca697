// The parts of the pages of `train`, `tune` and `evaluate`.
#pragma once

#include "model/wording.hpp"
#include "wearcast/report/model_reports.hpp"

namespace wearcast::report {

enum class ScoredOn { validation_rows, training_rows, given_rows };

/// One model, with what is known of its predictions.
struct ReportedModel {
  /// Its model may have only its first round; see `Model::first_round`.
  const Pipeline& pipeline;
  /// That of the scored rows.
  const Problem& problem;
  const Quantities& quantities;
  const ReportSample& sample;
  const ModelDiagnostics& diagnostics;
  ScoredOn scored_on = ScoredOn::validation_rows;

  /// For file names.
  const std::string& name() const { return pipeline.candidate.family->name; }
  /// "Random forest"
  std::string title() const { return capitalized(model_title(name())); }
  const Quantity& label() const { return quantities.label(); }
  bool has_classes() const { return problem.class_count() > 0; }
  bool is_validated() const { return scored_on == ScoredOn::validation_rows; }
  /// The evenly drawn rows of the sample that have a prediction, outside the test set.
  RowMask rows() const;
  /// "validation rows"
  const char* kind_of_rows() const;
  /// The rows that the tables' scores are of: "all validation rows".
  const char* scored_rows() const;
};

// The top of a page.

/// "Predicting wear", "Forecasting 7 signals, 96 steps ahead"
std::string page_title(const Problem& problem, const Quantities& quantities);
Answer label_answer(const Problem& problem, const Quantities& quantities);
/// The score to lead with, where none ranks the models.
std::string usual_metric_of(const Problem& problem, const Metrics& metrics);
/// The scores that a table of models has room for.
std::vector<std::string> shown_metrics(const Problem& problem, const Metrics& metrics,
                                       const std::string& ranked_by);
/// A sentence with a space before it, or nothing if there is no confidence interval.
std::string confidence_text(const Metrics& metrics, const Quantities& quantities);
/// For a blend, a sentence on its members with a space before it.
std::string members_text(const Candidate& candidate);
std::vector<Note> warning_notes(const RunFacts& run);
/// What to keep in mind when reading the scores, and the model's own warnings.
std::vector<Note> caveats(const RunFacts& run, std::span<const Warning> of_model);

/// The baseline that a model is compared with: for a forecast, the better of the two.
struct Baseline {
  const Metrics& metrics;
  /// Completes "a baseline that": "repeats the last value".
  const char* does;
};
Baseline baseline_to_beat(const Problem& problem, const Metric& metric, const Metrics& plain,
                          const Metrics& last_period);
Answer baseline_answer(const Baseline& baseline, const Metric& metric, const Metrics& metrics,
                       const Quantities& quantities, bool may_be_chance = false);
/// The scores of one model, and of its baseline unless that is null.
void add_score_table(const Pipeline& pipeline, const Metrics& metrics, const Baseline* baseline,
                     const Quantities& quantities, Page& page);

// Predictions and their errors.

/// Adds three sections: on all predictions, by tool and over time.
void add_prediction_sections(const ReportedModel& reported, const Metrics& metrics, Page& page);
void add_class_figures(const ReportedModel& reported, const Metrics& metrics, Page& page);
void add_lives(const ReportedModel& reported, Page& page);
void add_survival(const ReportedModel& reported, Page& page);
/// Each tool once, with the largest error first.
std::vector<ToolSums> tools_by_error(const ReportedModel& reported);
/// "the RMSE is 12.3 cycles", "5% of the rows get a wrong class"
std::string tool_error_text(const ReportedModel& reported, const ToolSums& sums);
Answer worst_tool_answer(const ReportedModel& reported);
void add_tool_errors(const ReportedModel& reported, Page& page);

/// The errors of a model or a baseline, under its name.
struct NamedForecasts {
  std::string name;
  const ForecastErrors& errors;
  bool is_baseline = false;
};

/// For a forecast of several signals, whose overall scores have no physical unit.
Answer signal_errors_answer(const Problem& problem, const Metrics& metrics, const Quantities& quantities);
/// Adds the sections on forecasts: those of the first model against the measurements, and all errors by step
/// and by signal.
void add_forecast_sections(const Problem& problem, const Quantities& quantities,
                           std::vector<NamedForecasts> models, const Metrics& last_period,
                           const Metrics& last_value, Page& page);

// For a model whose threshold was chosen by costs. Otherwise the answer may say how to get one.
std::optional<Card> replacement_card(const Pipeline& pipeline, const Quantities& quantities);
Answer replacement_answer(const Pipeline& pipeline, const Quantities& quantities);
void add_replacement(const Pipeline& pipeline, const Quantities& quantities, Page& page);

// Inside a model, and its tuning.

/// What each input column adds to the predictions. The model is whole.
std::vector<InputEffect> effects_of_inputs(const Pipeline& pipeline, const ReportSample& sample,
                                           const RunFacts& run);
Answer inputs_answer(std::span<const InputEffect> effects, const Quantities& quantities);
/// A section on how much each input column moves the predictions, and in which direction.
void add_inputs(const Pipeline& pipeline, std::span<const InputEffect> effects, const Quantities& quantities,
                Page& page);
/// Importances or coefficients.
void add_weights(const ReportedModel& reported, Page& page);
void add_coefficient_table(const ReportedModel& reported, Page& page);
void add_tree(const Pipeline& pipeline, const Quantities& quantities, Page& page);
/// `metrics` are the tables' scores, which the figure marks at the last round of the `whole` model.
void add_rounds(const ReportedModel& reported, const Candidate& whole, const Metrics& metrics, Page& page);
/// For a network.
void add_epochs(const Pipeline& pipeline, Page& page);
void add_parameter_curves(const FamilyResult& family, const Metric& metric, const Quantities& quantities,
                          Page& page);
void add_learning_curve(const Study& study, const Quantities& quantities, Page& page);
/// The parameters whose values differ among the candidates that have not failed.
std::vector<std::string> searched_parameters(const FamilyResult& family);

}  // namespace wearcast::report
