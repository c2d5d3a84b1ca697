#include "model/thresholds.hpp"
#include "wearcast/core/format.hpp"
#include "wearcast/dataset/forecast.hpp"

namespace wearcast {
namespace {

using namespace report;

void add_training_answer(const ReportedModel& reported, const TrainingFit& fit,
                         std::span<const InputEffect> effects, const RunFacts& run, Page& page) {
  const Pipeline& pipeline = reported.pipeline;
  const Quantities& quantities = reported.quantities;
  const bool has_classes = run.problem.class_count() > 0;
  const Metric& metric = metric_named(usual_metric_of(run.problem, fit.metrics));
  const Baseline baseline = baseline_to_beat(run.problem, metric, fit.baseline, fit.last_period);
  const auto score = [&](const Metrics& metrics) {
    return score_text(metric.name, metrics[metric.name], quantities);
  };
  std::vector<Card> cards{
      {metric.title + " on training rows", score(fit.metrics),
       fmt::format("expect more on {}", name_of_new_data(run.problem))},
      {metric.title + " of the baseline", score(baseline.metrics), fmt::format("which {}", baseline.does)}};
  if (has_classes) cards.insert(cards.begin(), misses_card(reported, fit.metrics));
  const std::optional<double> out_of_bag = pipeline.model->details().out_of_bag_error;
  if (out_of_bag) {
    cards.push_back(
        {has_classes ? "Wrong classes out of bag" : "RMSE out of bag",
         has_classes ? chart::percent_text(*out_of_bag) : score_text("rmse", *out_of_bag, quantities),
         "on unseen rows of known tools"});
  }
  if (const std::optional<Card> card = replacement_card(pipeline, quantities)) cards.push_back(*card);
  cards.push_back({"Model", reported.title(), "trained on " + counted(pipeline.training_rows, "row")});
  page.cards(cards);
  define_metrics({metric.name}, page);
  if (!has_classes) define_metrics({"rmse"}, page);
  if (out_of_bag)
    page.define("Out of bag",
                "each row is predicted only by the trees that were not trained on it. They did see other "
                "rows of its tool.");
  std::vector<Note> warnings = warning_notes(run);
  warnings.insert(warnings.begin(),
                  {"Warning", "",
                   fmt::format("All errors on this page are on the rows that the model was trained on. "
                               "Expect larger ones on {}, and measure those with tune or evaluate.",
                               name_of_new_data(run.problem)),
                   true});
  page.notes(warnings);

  const Family& family = *pipeline.candidate.family;
  page.answers(
      {label_answer(run.problem, quantities),
       {"Which model is it?",
        fmt::format("{}.{}", model_summary_text(family), members_text(pipeline.candidate))},
       has_classes ? misses_answer(reported, fit.metrics) : Answer(),
       {"How large are its errors?",
        fmt::format("On {} of the {}, its {} is {}.",
                    fit.metrics.rows < pipeline.training_rows ? count_text(fit.metrics.rows) : "all",
                    counted(pipeline.training_rows, "training row"), metric.title, score(fit.metrics))},
       signal_errors_answer(run.problem, fit.metrics, quantities),
       baseline_answer(baseline, metric, fit.metrics, quantities),
       replacement_answer(pipeline, quantities),
       inputs_answer(effects, quantities),
       worst_tool_answer(reported)});
  page.notes(caveats(run, pipeline.warnings));
  add_score_table(pipeline, fit.metrics, &baseline, quantities, page);
}

void add_settings(const Candidate& candidate, Page& page) {
  std::vector<std::string> settings;
  for (const auto& [name, value] : candidate.parameters.values())
    settings.push_back(name + ' ' + to_string(value));
  page.paragraph(fmt::format("The model's settings are {}. The command wearcast parameters explains each.",
                             list_names(settings, settings.size())));
}

}  // namespace

Report training_report(const Pipeline& pipeline, const TrainingFit& fit, const RunFacts& run) {
  const Quantities quantities(run.problem, run.display_names);
  const ReportedModel reported{pipeline,   run.problem,     quantities,
                               fit.sample, fit.diagnostics, ScoredOn::training_rows};
  const bool is_forecast = run.problem.task == Task::forecast;
  const std::vector<InputEffect> effects =
      is_forecast ? std::vector<InputEffect>() : effects_of_inputs(pipeline, fit.sample, run);
  Page page("train", page_title(run.problem, quantities), run.problem.formula);
  page.section("The answer");
  add_training_answer(reported, fit, effects, run, page);
  if (is_forecast) {
    add_forecast_sections(run.problem, quantities, {{model_title(reported.name()), fit.metrics.forecasts}},
                          fit.last_period, fit.baseline, page);
    page.section("Inside the model");
    add_settings(pipeline.candidate, page);
    add_epochs(pipeline, page);
    return page.finish(run.provenance);
  }
  add_replacement(pipeline, quantities, page);
  add_thresholds(reported, fit.metrics, page);
  add_prediction_sections(reported, fit.metrics, page);
  add_inputs(pipeline, effects, quantities, page);
  page.section("Inside the model");
  add_settings(pipeline.candidate, page);
  add_weights(reported, page);
  add_rounds(reported, pipeline.candidate, fit.metrics, page);
  add_survival(reported, page);
  add_tree(pipeline, quantities, page);
  add_coefficient_table(reported, page);
  return page.finish(run.provenance);
}

}  // namespace wearcast
