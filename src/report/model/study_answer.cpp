#include "model/study_answer.hpp"

#include <algorithm>

#include "model/thresholds.hpp"
#include "wearcast/core/message.hpp"
#include "wearcast/selection/comparison.hpp"

namespace wearcast::report {
namespace {

/// What the validation scores are of.
const char* scope_of(const Split& split) {
  if (split.unseen_tools) return "unseen tools";
  return split.by == "file" ? "unseen files" : split.forward() ? "later rows" : "unseen rows";
}

std::string test_set_text(const Split& split) {
  if (split.test.members.empty()) return counted(split.test.rows, "test row");
  return counted(std::ssize(split.test.members), split.unseen_tools ? "test tool" : "test file");
}

Answer best_model_answer(const Study& study, const FamilyResult& family) {
  std::int64_t candidates = 0;
  for (const FamilyResult& each : study.families) candidates += std::ssize(each.candidates);
  const Candidate& winner = family.best().candidate;
  const std::string settings = choice_text(family, winner);
  const std::string verdict =
      study.is_blend_preferred
          ? "It is the safer choice with so few tools, and no other model is clearly better"
      : candidates > 1 ? fmt::format("It is the best of {}", counted(candidates, "candidate"))
                       : "It is the only candidate";
  return {"Which model is best?",
          fmt::format("{}{}. {}.{}", capitalized(model_title_and_name(family.name())),
                      settings.empty() ? "" : ", with " + settings, verdict, members_text(winner))};
}

Answer errors_answer(const Study& study, const Split& split, const FamilyResult& family,
                     const Quantities& quantities) {
  const Metric& metric = *study.ranked_by;
  const CandidateResult& winner = family.best();
  const auto score = [&](double value) { return score_text(metric.name, value, quantities); };
  std::string text =
      fmt::format("On {}, its {} is {}", scope_of(split), metric.title, score(winner.cv[metric.name]));
  std::vector<double> scores = fold_scores(winner, metric);
  std::erase_if(scores, is_missing);
  text += scores.size() < 2 ? ", from a single split of the data."
                            : fmt::format(" overall. In the {2} folds, it ranges from {0} to {1}.",
                                          score_text(metric.name, std::ranges::min(scores)),
                                          score(std::ranges::max(scores)), scores.size());
  if (study.measure_every > 0)
    text +=
        fmt::format(" This assumes that the tool is measured every {}.", counted(study.measure_every, "row"));
  if (!winner.repeats.empty())
    text += fmt::format(
        " Scores are means over {} random splits into folds. Counts and figures of predictions are from the "
        "first split.",
        winner.repeats.size());
  text += confidence_text(winner.cv, quantities);
  if (study.nested.cv.rows > 0) {
    text += fmt::format(
        " In nested cross-validation, which chooses the model again without each fold, the {} is {}.",
        metric.title, score(study.nested.cv[metric.name]));
  }
  if (family.test)
    text += fmt::format(" On {}, not used to choose the model, the {} is {}.", test_set_text(split),
                        metric.title, score((*family.test)[metric.name]));
  return {metric.higher_is_better ? "How good is it?" : "How large are its errors?", text};
}

Answer runner_up_answer(const Study& study, const FamilyResult& family, const Quantities& quantities) {
  const CandidateResult* second = runner_up(study);
  if (second == nullptr) return {};
  const Metric& metric = *study.ranked_by;
  const Comparison comparison = compare(family.best(), *second, metric);
  const std::string& name = second->candidate.family->name;
  const std::string rival =
      fmt::format("The best of the others is the {}{}, whose {} is {}.", model_title_and_name(name),
                  name == family.name() ? " with " + choice_text(family, second->candidate) : "",
                  metric.title, score_text(metric.name, second->cv[metric.name], quantities));
  const char* const question = "Is it clearly the best?";
  if (is_missing(comparison.p_value)) return {question, "A single split cannot tell. " + rival};
  return {question, fmt::format("{}. {} The difference between the two {} chance ({}).",
                                comparison.is_really_worse() ? "Yes" : "No", rival,
                                comparison.p_value < 0.05 ? "is unlikely to be" : "could be",
                                p_value_text(comparison.p_value))};
}

std::vector<Note> split_warnings(const Split& split, const Problem& problem) {
  if (split.unseen_tools || (problem.task == Task::forecast && split.forward())) return {};
  return {{"Warning", "",
           !problem.roles.group.empty() ? "Rows of the same tool were used both to train and to validate. "
                                          "Errors on new tools may be much larger."
           : split.by == "file"
               ? "Whole files were left out for validation. The scores hold for new tools only if no tool is "
                 "in two files."
               : message("The tool of each row is not known. If a tool has several rows, errors on new tools "
                         "may be much larger: name the tools' column with [[group]]."),
           true}};
}

}  // namespace

std::string p_value_text(double p_value) {
  return p_value < 0.001 ? "p < 0.001" : "p = " + chart::number_text(p_value, 2, true);
}

std::string choice_text(const FamilyResult& family, const Candidate& candidate) {
  std::vector<std::string> words;
  for (const std::string& name : searched_parameters(family)) {
    if (candidate.parameters.has(name))
      words.push_back(name + ' ' + to_string(candidate.parameters.at(name)));
  }
  return list_names(words);
}

void add_answer(const StudyFacts& facts, Page& page) {
  const auto& [study, split, run, quantities, pipeline, reported, effects] = facts;
  const Metric& metric = *study.ranked_by;
  const FamilyResult& family = *ranked_families(study).front();
  const Metrics& scores = family.best().cv;
  const auto score = [&](const Metrics& metrics) {
    return score_text(metric.name, metrics[metric.name], facts.quantities);
  };
  const bool has_classes = run.problem.class_count() > 0;
  Baseline baseline = baseline_to_beat(run.problem, metric, study.baseline.cv, study.last_period.cv);
  if (study.measure_every > 0) baseline.does = "repeats the last measurement";

  std::vector<Card> cards{
      {fmt::format("{} on {}", metric.title, scope_of(split)), score(scores), "by cross-validation"}};
  if (family.test)
    cards.push_back({metric.title + " on the test set", score(*family.test), test_set_text(split)});
  cards.push_back(
      {metric.title + " of the baseline", score(baseline.metrics), fmt::format("which {}", baseline.does)});
  if (has_classes) cards.insert(cards.begin(), misses_card(*reported, scores));
  if (const std::optional<Card> card = replacement_card(pipeline, quantities)) cards.push_back(*card);
  cards.push_back({"Best model", capitalized(model_title(family.name())), "saved as the study's model"});
  page.cards(cards);
  define_metrics({metric.name}, page);
  // The answers give each tool's error as an RMSE, whichever score ranks the models.
  if (!has_classes) define_metrics({"rmse"}, page);
  std::vector<Note> warnings = split_warnings(split, run.problem);
  std::ranges::move(warning_notes(run), std::back_inserter(warnings));
  page.notes(warnings);

  page.answers({label_answer(run.problem, quantities), best_model_answer(study, family),
                has_classes ? misses_answer(*reported, scores) : Answer(),
                errors_answer(study, split, family, quantities),
                signal_errors_answer(run.problem, scores, quantities),
                baseline_answer(baseline, metric, scores, quantities, !clearly_beats_baseline(study)),
                replacement_answer(pipeline, quantities), inputs_answer(effects, quantities),
                reported != nullptr ? worst_tool_answer(*reported) : Answer(),
                runner_up_answer(study, family, quantities)});
  page.define("Candidate", "one kind of model with one choice of its settings.");
  page.define("Cross-validation",
              split.forward() ? "the data is split by time into parts, called folds. Each fold's validation "
                                "rows are predicted by a model that was trained on earlier rows only."
                              : "the data is split into parts, called folds. Each fold's validation rows are "
                                "predicted by a model that was trained without them.");
  if (family.test)
    page.define(
        "Test set",
        "a part of the data that is in no fold, and is scored only after the best model has been chosen.");
  if (runner_up(study) != nullptr && split.folds.size() > 1)
    page.define("p value",
                "how often chance alone would give so large a difference between two equally good models. "
                "Below 0.05, the difference counts as real.");
  page.notes(caveats(run, family.warnings));
}

}  // namespace wearcast::report
