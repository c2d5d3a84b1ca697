#include "model/thresholds.hpp"
#include "wearcast/core/format.hpp"

namespace wearcast {
namespace {

using namespace report;

/// Starts the page with its answer. `reported` is null for a forecast.
Page evaluation_answer(const Pipeline& model, const Metrics& metrics, const Metrics& of_new_tools,
                       const ReportedModel* reported, const Baseline* baseline, const Quantities& quantities,
                       const RunFacts& run) {
  const bool has_classes = run.problem.class_count() > 0;
  const std::string metric = usual_metric_of(run.problem, metrics);
  const std::string score = score_text(metric, metrics[metric], quantities);
  const std::string& family = model.candidate.family->name;
  Page page("evaluate", page_title(run.problem, quantities), run.problem.formula);
  page.omit_figure_files();
  page.section("The answer");
  std::vector<Card> cards{
      {metric_title(metric), score, "on " + counted(metrics.rows, "row")},
      {"Model", capitalized(model_title(family)), "trained on " + counted(model.training_rows, "row")}};
  const std::string new_tools_score = score_text(metric, of_new_tools[metric], quantities);
  if (of_new_tools.rows > 0)
    cards.insert(cards.begin(), {metric_title(metric) + " on unseen tools", new_tools_score,
                                 "on " + counted(of_new_tools.rows, "row")});
  if (has_classes) cards.insert(cards.begin(), misses_card(*reported, metrics));
  page.cards(cards);
  define_metrics({metric}, page);
  if (!has_classes) define_metrics({"rmse"}, page);
  page.notes(warning_notes(run));

  std::string errors = fmt::format("On {} of this data, its {} is {}.{}", counted(metrics.rows, "row"),
                                   metric_title(metric), score, confidence_text(metrics, quantities));
  if (of_new_tools.rows > 0)
    errors += fmt::format(" On the tools that it was not trained on, the {} is {}.{}", metric_title(metric),
                          new_tools_score, confidence_text(of_new_tools, quantities));
  if (const double coverage = metrics["coverage"]; model.interval && !is_missing(coverage))
    errors += fmt::format(" Its {} prediction interval holds the actual value in {} of the rows.",
                          chart::percent_text(model.interval->level), chart::percent_text(coverage));
  page.answers(
      {label_answer(run.problem, quantities),
       has_classes ? misses_answer(*reported, metrics) : Answer(),
       {"How large are its errors?", errors},
       signal_errors_answer(run.problem, metrics, quantities),
       baseline != nullptr ? baseline_answer(*baseline, metric_named(metric), metrics, quantities) : Answer(),
       reported != nullptr ? worst_tool_answer(*reported) : Answer()});
  page.notes(caveats(run, {}));
  add_score_table(model, metrics, baseline, quantities, page);
  return page;
}

}  // namespace

Report evaluation_report(const Pipeline& model, const Metrics& metrics, const Metrics& of_new_tools,
                         const ScoredSample& scored, const RunFacts& run) {
  const Quantities quantities(run.problem, run.display_names);
  const ReportedModel reported{model,         run.problem,        quantities,
                               scored.sample, scored.diagnostics, ScoredOn::given_rows};
  Page page = evaluation_answer(model, metrics, of_new_tools, &reported, nullptr, quantities, run);
  add_thresholds(reported, metrics, page);
  add_prediction_sections(reported, metrics, page);
  return page.finish(run.provenance);
}

Report evaluation_report(const Pipeline& model, const Metrics& metrics, const ForecastBaselines& baselines,
                         const RunFacts& run) {
  const Quantities quantities(run.problem, run.display_names);
  const Metrics last_value = metrics_of(baselines.last_value);
  const Metrics last_period = metrics_of(baselines.last_period);
  const Baseline baseline = baseline_to_beat(run.problem, metric_named("rmse"), last_value, last_period);
  Page page = evaluation_answer(model, metrics, {}, nullptr, &baseline, quantities, run);
  add_forecast_sections(run.problem, quantities,
                        {{model_title(model.candidate.family->name), metrics.forecasts}}, last_period,
                        last_value, page);
  return page.finish(run.provenance);
}

}  // namespace wearcast
