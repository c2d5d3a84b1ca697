#include "model/study_answer.hpp"

#include "wearcast/core/message.hpp"

#include <algorithm>
#include <cmath>

#include "wearcast/core/names.hpp"
#include "wearcast/selection/comparison.hpp"

namespace wearcast::report {
namespace {

const char* scope_of(const Split& split) {
  if (split.unseen_tools) return "unseen tools";
  return split.by == "file" ? "unseen files" : split.forward() ? "later rows" : "held-out rows";
}

std::string spread_text(const CandidateResult& winner, const Metric& metric) {
  std::vector<double> scores = fold_scores(winner, metric);
  std::erase_if(scores, is_missing);
  if (scores.size() < 2) return "in one split";
  return fmt::format("from {} to {} over {} folds", score_text(metric.name, std::ranges::min(scores)),
                     score_text(metric.name, std::ranges::max(scores)), scores.size());
}

std::string baseline_text(const Baseline& to_beat, const Metric& metric, const CandidateResult& winner) {
  const double baseline = to_beat.metrics[metric.name];
  const std::string text =
      fmt::format("A baseline {} has {}", to_beat.name, score_text(metric.name, baseline));
  if (winner.cv.loss(metric) >= to_beat.metrics.loss(metric))
    return text + ", so the model is no better than that.";
  if (metric.higher_is_better) return text + '.';
  return fmt::format("{}, so the model's is {} lower.", text,
                     chart::percent_text(1 - winner.cv[metric.name] / baseline));
}

/// Sentences on what else is known of the winner's score.
std::string further_scores(const Study& study, const CandidateResult& winner) {
  const Metric& metric = *study.ranked_by;
  std::string text;
  if (study.measure_every > 0)
    text += fmt::format(" These scores assume a measurement every {}.", counted(study.measure_every, "row"));
  if (!winner.repeats.empty())
    text += fmt::format(" Scores are means over {} draws of the folds.", winner.repeats.size());
  if (const auto& range = winner.cv.confidence) {
    text += fmt::format(" From resampling the {}, the {} confidence interval of its {} is {} to {}.",
                        counted(range->tools, "tool"), chart::percent_text(Confidence::kLevel),
                        metric_title(range->metric), score_text(range->metric, range->lower),
                        score_text(range->metric, range->upper));
  }
  if (study.nested.cv.rows > 0)
    text += fmt::format(" With the whole search repeated without each fold, the nested {} is {}.",
                        metric.title, score_text(metric.name, study.nested.cv[metric.name]));
  return text;
}

struct Verdict {
  std::string brief;
  std::string sentence;
};

Verdict verdict_on(const std::string& name, const Comparison& comparison) {
  if (is_missing(comparison.p_value))
    return {"one split cannot tell",
            fmt::format("One split cannot tell whether the runner-up, {}, is really worse.", name)};
  const std::string grounds = fmt::format("it lost in {} of {} folds ({})", comparison.folds_worse,
                                          comparison.shortfall.folds, p_value_text(comparison.p_value));
  if (comparison.shortfall.mean < 0)
    return {"not clearly better",
            fmt::format("The runner-up, {}, has the better score, but not clearly: {}.", name, grounds)};
  if (comparison.is_really_worse())
    return {"really worse", fmt::format("The runner-up, {}, is really worse: {}.", name, grounds)};
  return {
      "not clearly worse",
      fmt::format("The runner-up, {}, is not clearly worse: {}. On other data it could win.", name, grounds)};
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

void add_answer(const Study& study, const Split& split, const RunFacts& run, Page& page) {
  const Metric& metric = *study.ranked_by;
  const std::string title = metric.title;
  const FamilyResult& family = *ranked_families(study).front();
  const CandidateResult& winner = family.best();
  const auto score = [&](const Metrics& metrics) { return score_text(metric.name, metrics[metric.name]); };
  const FoldSpread spread = spread_of(fold_scores(winner, metric));
  std::int64_t candidates = 0;
  for (const FamilyResult& each : study.families) candidates += std::ssize(each.candidates);

  const Baseline baseline = baseline_to_beat(run.problem, metric, study.baseline.cv, study.last_period.cv);
  std::vector<Card> cards{
      {"Best model", family.name(), choice_text(family, winner.candidate)},
      {fmt::format("{} on {}", title, scope_of(split)), score(winner.cv),
       spread.folds > 1 ? fmt::format("SD {} over {} folds", chart::number_text(spread.sd, 3), spread.folds)
                        : "in one split"},
      {"Baseline", score(baseline.metrics), baseline.name}};
  std::string text = fmt::format(
      "{} {}. On {}, its {} is {}, {}. {}", family.name(),
      study.is_blend_preferred ? "is preferred with so few tools, since no other model is clearly better"
      : candidates > 1         ? "is the best of " + counted(candidates, "candidate")
                               : "is the only candidate",
      scope_of(split), title, score(winner.cv), spread_text(winner, metric),
      baseline_text(baseline, metric, winner));
  text += further_scores(study, winner);
  if (family.test) {
    const std::string size = split.test.members.empty() ? counted(split.test.rows, "row")
                                                        : counted(std::ssize(split.test.members),
                                                                  split.unseen_tools ? "tool" : "file");
    cards.push_back({"Test set", score(*family.test), size + " that no choice saw"});
    text += fmt::format(" On the test set of {} it has {}.", size, score(*family.test));
  }
  if (const CandidateResult* second = runner_up(study)) {
    const std::string& name = second->candidate.family->name;
    const Verdict verdict =
        verdict_on(name == family.name() ? name + " with " + choice_text(family, second->candidate) : name,
                   compare(winner, *second, metric));
    cards.push_back({"Runner-up: " + name, score(second->cv), verdict.brief});
    text += ' ' + verdict.sentence;
  }
  page.cards(cards);
  page.paragraph(text, true);

  std::vector<Note> notes = caveats(run, family.warnings);
  if (!split.unseen_tools && !(run.problem.task == Task::forecast && split.forward())) {
    notes.insert(
        notes.begin(),
        {"Warning", "",
         !run.problem.roles.group.empty()
             ? "A tool's rows are on both sides of the split, so these scores are not for unseen tools."
         : split.by == "file" ? "These scores are for unseen tools only if no tool is in two files."
                              : message("These scores are not for unseen tools. For those, name the tools' "
                                        "column with [[group]]."),
         true});
  }
  page.notes(notes);
}

}  // namespace wearcast::report
