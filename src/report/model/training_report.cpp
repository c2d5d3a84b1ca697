#include "wearcast/core/format.hpp"

#include <array>

#include "model/model_figures.hpp"
#include "wearcast/core/names.hpp"
#include "wearcast/dataset/forecast.hpp"

namespace wearcast {
namespace {

using namespace report;

void add_answer(const Pipeline& pipeline, const TrainingFit& fit, const Baseline& to_beat,
                const RunFacts& run, const std::string& metric, Page& page) {
  const std::string title = metric_title(metric);
  const std::string own = score_text(metric, fit.metrics[metric]);
  const std::string baseline = score_text(metric, to_beat.metrics[metric]);
  const Family& family = *pipeline.candidate.family;
  std::vector<Card> cards{
      {"Model", family.name, "fitted on " + counted(pipeline.training_rows, "row")},
      {title + " on training rows", own, fmt::format("not on {}", name_of_new_data(run.problem))},
      {"Baseline", baseline, to_beat.name}};
  if (const auto error = pipeline.model->details().out_of_bag_error) {
    cards.push_back({run.problem.class_count() > 0 ? "Wrong classes out of bag" : "RMSE out of bag",
                     chart::number_text(*error), "unseen rows of tools that it has seen"});
  }
  page.cards(cards);
  page.paragraph(fmt::format("{} is {}. On {}, its {} is {}, and that of a baseline {} is {}.", family.name,
                             family.summary, counted(fit.metrics.rows, "training row"), title, own,
                             to_beat.name, baseline),
                 true);
  std::vector<Note> notes = caveats(run, pipeline.warnings);
  notes.insert(notes.begin(), {"Warning", "",
                               fmt::format("These errors are of the training data, so expect larger ones on "
                                           "{}. To measure those, use tune or evaluate.",
                                           name_of_new_data(run.problem)),
                               true});
  page.notes(notes);
}

PageTable score_table(const Pipeline& pipeline, const TrainingFit& fit, const Baseline& baseline,
                      const std::string& metric) {
  PageTable table{{"Model"}, "l", {{pipeline.candidate.family->name}, {"baseline"}}, true};
  for (const std::string& name : shown_metrics(pipeline.problem, fit.metrics, metric)) {
    table.heading.push_back(metric_title(name));
    table.alignment += 'r';
    table.rows[0].push_back(score_text(name, fit.metrics[name]));
    table.rows[1].push_back(score_text(name, baseline.metrics[name]));
  }
  return table;
}

}  // namespace

Report training_report(const Pipeline& pipeline, const TrainingFit& fit, const RunFacts& run) {
  const ReportedModel reported{pipeline, fit.sample, fit.diagnostics, false};
  const bool has_classes = run.problem.class_count() > 0;
  const std::string metric = has_classes                          ? "log_loss"
                             : is_missing(fit.metrics["pinball"]) ? "rmse"
                                                                  : "pinball";
  Page page("train", page_title(run.problem), run.problem.formula);
  page.section("The answer");
  const Baseline baseline =
      baseline_to_beat(run.problem, metric_named(metric), fit.baseline, fit.last_period);
  add_answer(pipeline, fit, baseline, run, metric, page);
  page.table(score_table(pipeline, fit, baseline, metric));
  std::vector<std::string> settings;
  for (const auto& [name, value] : pipeline.candidate.parameters.values())
    settings.push_back(name + ' ' + to_string(value));
  page.paragraph(fmt::format("Its parameters are {}.", list_names(settings, settings.size())));

  if (run.problem.task == Task::forecast) {
    const std::array<NamedForecasts, 3> errors{{{reported.name(), fit.metrics.forecasts},
                                                {"last period", fit.last_period.forecasts, true},
                                                {"last value", fit.baseline.forecasts, true}}};
    add_forecast_sections(run.problem, errors, page);
    page.section("Inside the model");
    add_epochs(pipeline, page);
    return page.finish(run.provenance);
  }
  add_prediction_sections(reported, fit.metrics, "Predictions", page);
  add_replacement(pipeline, page);
  add_inputs(pipeline, fit.sample, run, page);
  page.section("Inside the model");
  add_weights(reported, page);
  add_rounds(reported, 0, page);
  add_survival(reported, page);
  add_tree(pipeline, page);
  add_coefficient_table(reported, page);
  return page.finish(run.provenance);
}

}  // namespace wearcast
