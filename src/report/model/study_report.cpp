#include "wearcast/core/format.hpp"

#include <algorithm>

#include "model/study_answer.hpp"
#include "model/thresholds.hpp"
#include "wearcast/pipeline/model_file.hpp"
#include "wearcast/selection/comparison.hpp"

namespace wearcast {
namespace {

using namespace report;

void add_model_table(const Study& study, const Families& families, const Problem& problem,
                     const Quantities& quantities, Page& page) {
  const Metric& metric = *study.ranked_by;
  const std::vector<std::string> names = shown_metrics(problem, study.baseline.cv, metric.name);
  PageTable table{{"Model"}, "", {}, 0};
  for (const std::string& name : names) table.heading.push_back(metric_quantity(name, quantities).axis());
  table.heading.insert(table.heading.begin() + 2,
                       Quantity{"Spread over folds", metric_quantity(metric.name, quantities).unit}.axis());
  if (study.baseline_test) table.heading.push_back(metric_quantity(metric.name, quantities).axis("Test "));
  table.alignment = 'w' + std::string(table.heading.size() - 1, 'r') + 'w';
  table.heading.emplace_back("Best settings");
  const auto add = [&](const std::string& model, const CandidateResult& result,
                       const std::optional<Metrics>& test, std::string remark) {
    std::vector<std::string>& row = table.rows.emplace_back(1, model);
    for (const std::string& name : names) row.push_back(score_text(name, result.cv[name]));
    row.insert(row.begin() + 2, chart::number_text(spread_of(fold_scores(result, metric)).sd, 3, true));
    if (study.baseline_test) row.push_back(score_text(metric.name, test ? (*test)[metric.name] : kMissing));
    row.push_back(std::move(remark));
  };
  for (const FamilyResult* family : families) {
    add(capitalized(model_title_and_name(family->name())), family->best(), family->test,
        choice_text(*family, family->best().candidate) + members_text(family->best().candidate) +
            (family->best().converged && family->converged ? "" : " (the fit did not converge)"));
  }
  const bool is_forecast = problem.task == Task::forecast;
  if (is_forecast)
    add("Baseline: last period", study.last_period, study.last_period_test, "repeats the last period");
  add(is_forecast ? "Baseline: last value" : "Baseline", study.baseline, study.baseline_test,
      is_forecast               ? "repeats the last value"
      : study.measure_every > 0 ? "repeats the last measurement"
                                : "always predicts the same");
  page.paragraph("The best candidate of each kind of model, with its scores on all validation rows.");
  page.table(table);
  define_metrics(names, page);
  page.define("Spread over folds",
              fmt::format("the standard deviation of the {} from fold to fold.", metric.title));
}

std::vector<Note> failures(const Study& study) {
  std::vector<Note> notes;
  const auto has_failed = [](const CandidateResult& result) { return !result.failure.empty(); };
  for (const FamilyResult& family : study.families) {
    const auto first = std::ranges::find_if(family.candidates, has_failed);
    if (first == family.candidates.end()) continue;
    notes.push_back({"Failed",
                     fmt::format("{}: {} of {} could not be fitted", capitalized(model_title(family.name())),
                                 std::ranges::count_if(family.candidates, has_failed),
                                 counted(std::ssize(family.candidates), "candidate")),
                     first->failure, true});
  }
  return notes;
}

void add_folds(const Split& split, const FamilyResult& family, const Metric& metric,
               const Quantities& quantities, Page& page) {
  const CandidateResult& winner = family.best();
  constexpr std::size_t kMostFoldsListed = 20;
  const bool has_members = !split.folds.front().members.empty();
  PageTable table{{"Fold", "Rows", metric_quantity(metric.name, quantities).axis()}, "lrrw"};
  if (has_members) table.heading.emplace_back(split.unseen_tools ? "Tools" : "Files");
  const auto add = [&](const Fold& fold, const std::string& score) {
    table.rows.push_back({fold.name, count_text(fold.rows), score, list_names(fold.members, 20)});
  };
  for (std::size_t i = 0; i < std::min(split.folds.size(), kMostFoldsListed); ++i)
    add(split.folds[i], score_text(metric.name, winner.folds[i][metric.name]));
  if (split.folds.size() > kMostFoldsListed)
    table.rows.push_back({fmt::format("and {} more", split.folds.size() - kMostFoldsListed)});
  if (split.test.rows > 0)
    add(split.test, score_text(metric.name, family.test ? (*family.test)[metric.name] : kMissing));
  page.paragraph("The rows that each fold left out of training, and the best model's score on them.");
  page.table(table);
}

void start_tuning_section(const Families& families, Page& page) {
  page.section("Tuning");
  if (std::ranges::all_of(families,
                          [](const FamilyResult* family) { return searched_parameters(*family).empty(); }))
    return;
  page.paragraph(
      "Each figure varies one setting, and keeps the others as chosen. Validation scores are those of the "
      "table of models. Training scores are from a sample of the rows. "
      "Where the training score improves and the validation score does not, the model overfits: it learns "
      "details that do not hold on other rows.");
}

void add_forecast_details(const StudyFacts& facts, const Families& families,
                          std::span<const Pipeline> pipelines, Page& page) {
  const Study& study = facts.study;
  std::vector<NamedForecasts> errors;
  for (const FamilyResult* family : families)
    errors.push_back({model_title(family->name()), family->best().cv.forecasts});
  add_forecast_sections(facts.run.problem, facts.quantities, errors, study.last_period.cv, study.baseline.cv,
                        page);
  start_tuning_section(families, page);
  for (const FamilyResult* family : families)
    add_parameter_curves(*family, *study.ranked_by, facts.quantities, page);
  for (const Pipeline& pipeline : pipelines) add_epochs(pipeline, page);
}

void add_details(const StudyFacts& facts, const Families& families, std::span<const ReportedModel> models,
                 Page& page) {
  add_prediction_sections(models.front(), families.front()->best().cv, page);
  add_inputs(facts.pipeline, facts.effects, facts.quantities, page);
  start_tuning_section(families, page);
  for (std::size_t i = 0; i < families.size(); ++i) {
    add_parameter_curves(*families[i], *facts.study.ranked_by, facts.quantities, page);
    add_rounds(models[i], families[i]->best().candidate, families[i]->best().cv, page);
  }
  page.section("Inside the models");
  for (const ReportedModel& reported : models) add_weights(reported, page);
  for (const ReportedModel& reported : models) add_survival(reported, page);
  for (const ReportedModel& reported : models) add_tree(reported.pipeline, facts.quantities, page);
  add_coefficient_table(models.front(), page);
}

}  // namespace

Report study_report(const Study& study, const Split& split, const RunFacts& run) {
  const Families families = ranked_families(study);
  std::vector<Pipeline> pipelines;
  pipelines.reserve(families.size());
  for (const FamilyResult* family : families)
    pipelines.push_back(
        parse_model(family->first_round.empty() ? family->model : family->first_round, family->name()));

  const Quantities quantities(run.problem, run.display_names);
  const FamilyResult& best = *families.front();
  const bool is_forecast = run.problem.task == Task::forecast;
  std::vector<ReportedModel> models;
  for (std::size_t i = 0; i < families.size() && !is_forecast; ++i)
    models.push_back({pipelines[i], run.problem, quantities, study.sample.value(),
                      families[i]->best().diagnostics.value()});
  std::vector<InputEffect> effects;
  if (!is_forecast)
    effects =
        effects_of_inputs(best.first_round.empty() ? pipelines[0] : parse_model(best.model, best.name()),
                          models[0].sample, run);
  const StudyFacts facts{study,  split, run, quantities, pipelines[0], is_forecast ? nullptr : models.data(),
                         effects};

  Page page("tune", page_title(run.problem, quantities), run.problem.formula);
  page.section("The answer");
  add_answer(facts, page);
  add_replacement(pipelines[0], quantities, page);
  if (!is_forecast) add_thresholds(models[0], best.best().cv, page);
  page.section("Models");
  add_model_table(study, families, run.problem, quantities, page);
  page.notes(failures(study));
  add_comparisons(study, quantities, page);
  add_learning_curve(study, quantities, page);
  if (is_forecast) {
    add_forecast_details(facts, families, pipelines, page);
  } else {
    add_details(facts, families, models, page);
  }
  page.section("Folds");
  add_folds(split, best, *study.ranked_by, quantities, page);
  return page.finish(run.provenance);
}

}  // namespace wearcast
