#include "wearcast/core/format.hpp"

#include <algorithm>

#include "model/study_answer.hpp"
#include "wearcast/core/names.hpp"
#include "wearcast/pipeline/model_file.hpp"
#include "wearcast/selection/comparison.hpp"

namespace wearcast {
namespace {

using namespace report;

PageTable model_table(const Study& study, const Families& families, const Problem& problem) {
  const Metric& metric = *study.ranked_by;
  const std::vector<std::string> names = shown_metrics(problem, study.baseline.cv, metric.name);
  PageTable table{{"Model"}, "", {}, true};
  for (const std::string& name : names) table.heading.push_back(metric_title(name));
  table.heading.insert(table.heading.begin() + 2, "SD over folds");
  if (study.baseline_test) table.heading.push_back("Test " + metric.title);
  table.alignment = 'l' + std::string(table.heading.size() - 1, 'r') + 'w';
  table.heading.emplace_back("Chosen");
  const auto add = [&](const std::string& model, const CandidateResult& result,
                       const std::optional<Metrics>& test, std::string remark) {
    std::vector<std::string>& row = table.rows.emplace_back(1, model);
    for (const std::string& name : names) row.push_back(score_text(name, result.cv[name]));
    row.insert(row.begin() + 2, chart::number_text(spread_of(fold_scores(result, metric)).sd, 3, true));
    if (study.baseline_test) row.push_back(score_text(metric.name, test ? (*test)[metric.name] : kMissing));
    row.push_back(std::move(remark));
  };
  for (const FamilyResult* family : families) {
    add(family->name(), family->best(), family->test,
        choice_text(*family, family->best().candidate) +
            (family->best().converged && family->converged ? "" : " (not converged)"));
  }
  const bool is_forecast = problem.task == Task::forecast;
  if (is_forecast) add("baseline", study.last_period, study.last_period_test, "the last period");
  add("baseline", study.baseline, study.baseline_test,
      is_forecast               ? "the last value"
      : study.measure_every > 0 ? "the last measurement"
                                : "no features");
  return table;
}

std::vector<Note> failures(const Study& study) {
  std::vector<Note> notes;
  const auto has_failed = [](const CandidateResult& result) { return !result.failure.empty(); };
  for (const FamilyResult& family : study.families) {
    const auto first = std::ranges::find_if(family.candidates, has_failed);
    if (first == family.candidates.end()) continue;
    notes.push_back(
        {"Failed",
         fmt::format("{}: {} of {}", family.name(), std::ranges::count_if(family.candidates, has_failed),
                     counted(std::ssize(family.candidates), "candidate")),
         first->failure, true});
  }
  return notes;
}

void add_folds(const Split& split, const FamilyResult& family, const Metric& metric, Page& page) {
  const CandidateResult& winner = family.best();
  constexpr std::size_t kMostFoldsListed = 20;
  const bool has_members = !split.folds.front().members.empty();
  PageTable table{{"Fold", "Rows", fmt::format("{} of {}", metric.title, winner.candidate.family->name)},
                  "lrrw"};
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
  page.table(table);
}

void add_forecast_details(const Study& study, const Families& families, std::span<const Pipeline> pipelines,
                          Page& page) {
  std::vector<NamedForecasts> errors;
  for (const FamilyResult* family : families) errors.push_back({family->name(), family->best().cv.forecasts});
  errors.push_back({"last period", study.last_period.cv.forecasts, true});
  errors.push_back({"last value", study.baseline.cv.forecasts, true});
  add_forecast_sections(pipelines.front().problem, errors, page);
  page.section("Tuning");
  for (const FamilyResult* family : families) add_parameter_curves(*family, *study.ranked_by, page);
  for (const Pipeline& pipeline : pipelines) add_epochs(pipeline, page);
}

void add_details(const Study& study, const Families& families, std::span<const Pipeline> pipelines,
                 const RunFacts& run, Page& page) {
  std::vector<ReportedModel> models;
  models.reserve(families.size());
  for (std::size_t i = 0; i < families.size(); ++i)
    models.push_back({pipelines[i], study.sample.value(), families[i]->best().diagnostics.value()});
  const ReportedModel& best = models.front();
  add_prediction_sections(best, families.front()->best().cv, "Predictions of " + best.name(), page);
  const FamilyResult& first = *families.front();
  add_inputs(first.first_round.empty() ? best.pipeline : parse_model(first.model, first.name()), best.sample,
             run, page);
  page.section("Tuning");
  if (std::ranges::any_of(families,
                          [](const FamilyResult* family) { return !searched_parameters(*family).empty(); })) {
    page.paragraph(
        "Each parameter in turn, with the others as chosen. Training scores are of a sample. Where they "
        "improve and validation does not, the model overfits.");
  }
  for (std::size_t i = 0; i < families.size(); ++i) {
    add_parameter_curves(*families[i], *study.ranked_by, page);
    add_rounds(models[i], families[i]->best().candidate.traits().rounds, page);
  }

  page.section("Inside the models");
  for (const ReportedModel& reported : models) add_weights(reported, page);
  for (const ReportedModel& reported : models) add_survival(reported, page);
  for (const Pipeline& pipeline : pipelines) add_tree(pipeline, page);
  add_coefficient_table(best, page);
}

}  // namespace

Report study_report(const Study& study, const Split& split, const RunFacts& run) {
  const Families families = ranked_families(study);
  std::vector<Pipeline> pipelines;
  pipelines.reserve(families.size());
  for (const FamilyResult* family : families)
    pipelines.push_back(
        parse_model(family->first_round.empty() ? family->model : family->first_round, family->name()));

  Page page("tune", page_title(run.problem), run.problem.formula);
  page.section("The answer");
  add_answer(study, split, run, page);
  page.section("Models");
  page.table(model_table(study, families, run.problem));
  page.notes(failures(study));
  add_comparisons(study, page);
  add_learning_curve(study, page);
  add_replacement(pipelines.front(), page);
  if (run.problem.task == Task::forecast) {
    add_forecast_details(study, families, pipelines, page);
  } else {
    add_details(study, families, pipelines, run, page);
  }
  page.section("Folds");
  add_folds(split, *families.front(), *study.ranked_by, page);
  return page.finish(run.provenance);
}

}  // namespace wearcast
