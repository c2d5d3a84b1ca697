// Which models a study of a label is to compare, and how it is to validate them.
#include <algorithm>

#include "advice/sections.hpp"
#include "advice/wording.hpp"
#include "wearcast/features/feature_map.hpp"
#include "wearcast/features/history.hpp"

namespace wearcast {
namespace {

constexpr std::int64_t kToolsForTestSet = 10;
constexpr std::int64_t kRowsForBoosting = 100;
constexpr std::int64_t kMostToolsForBlend = 50;
/// Beyond either, a fold for each tool takes too long.
constexpr std::int64_t kMostToolsToLeaveOut = 25;
constexpr std::int64_t kMostRowsToLeaveOut = 20000;

void explain_classes(const Exploration& found, const RowCounts& counts, Advice& advice) {
  const auto rows = static_cast<double>(counts.failed + counts.censored);
  const std::int64_t rarest = std::ranges::min(found.class_rows);
  advice.reason =
      fmt::format("The label has {} classes, and the rarest has {} ({}).", found.class_rows.size(),
                  counted(rarest, "row"), percent(static_cast<double>(rarest) / rows));
  if (found.class_rows.size() == 2 && rarest == found.class_rows[1] &&
      static_cast<double>(rarest) < rows / 10 && rarest >= 20 && counts.censored == 0) {
    advice.reason +=
        " A model that never predicts the rare class would still be right most of the time. So the models "
        "are ranked by how well they find that class without false alarms: the area under the "
        "precision-recall "
        "curve (pr_auc).";
    advice.settings.emplace_back("metric", "pr_auc");
  }
}

std::size_t count_features(const Exploration& found, std::size_t history_signals) {
  std::size_t width = found.problem.terms.features.size() + standard_term_count() * history_signals;
  for (const std::size_t j : found.features) {
    if (2 * found.columns[j].distinct <= found.columns[j].count)
      width += std::min(static_cast<std::size_t>(found.columns[j].distinct), kMostIndicatorLevels);
  }
  return width;
}

std::string describe_failures(const Exploration& found) {
  if (!found.failed_tools) return "";
  const std::string tools = counted(found.tools, found.tool_noun());
  return found.problem.has_events()
             ? fmt::format("{} of the {} failed. ", *found.failed_tools, tools)
             : fmt::format("Each of the {} is assumed to have failed at its last row. ", tools);
}

/// Without a penalty, signals that move together can get huge opposite coefficients, which cancel only in
/// tools like the validated ones. The penalty's effect depends on the label's unit.
void add_linear_safeguards(double label_sd, Advice& advice) {
  if (!(label_sd > 1e-20 && label_sd < 1e20)) return;
  const double scale = std::stod(fmt::format("{:.0e}", label_sd));
  std::string penalties;
  for (const double share : {0.001, 0.01, 0.1, 1.0})
    penalties += fmt::format("{}{:.6g}", penalties.empty() ? "" : ",", share * scale);
  advice.settings.emplace_back("grid", "linear.reg-param=" + penalties);
  advice.settings.emplace_back("grid", "linear.clip-margin=1");
  advice.reason +=
      " The linear model gets a penalty on large coefficients, and limits on its inputs, so that an unusual "
      "tool cannot throw it far off.";
}

}  // namespace

bool predicts_life(const Exploration& found) {
  const Problem& problem = found.problem;
  return problem.class_count() == 0 && found.label && found.columns[*found.label].box.minimum >= 0 &&
         (problem.has_events() || problem.remaining() != nullptr ||
          outcome_named(problem.terms.label.title()) == Outcome::life);
}

Advice model_advice(const Exploration& found, const RowCounts& counts, std::size_t history_signals) {
  const Problem& problem = found.problem;
  const std::size_t width = count_features(found, history_signals);
  const bool is_narrow = width <= kMostLinearFeatures / 2;
  const bool has_classes = problem.class_count() > 0;
  const bool is_life = predicts_life(found);
  const bool is_censored = is_life && 5 * counts.censored >= counts.failed + counts.censored;
  const bool boosts = counts.failed >= kRowsForBoosting || is_censored;
  const bool blends = !has_classes && is_narrow && counts.censored == 0 && problem.terms.offsets.empty() &&
                      problem.terms.intercept && found.tools > 1 && found.tools <= kMostToolsForBlend;
  if (blends && found.tools <= kMostToolsOfDefaultBlend) {
    return {"Models", "Compare the default models, and prefer their blend.",
            describe_failures(found) +
                fmt::format(
                    "With only {}, a model can win the comparison by luck and then fail on the next one. The "
                    "blend is the average of three cautious models. The study keeps it unless a linear or "
                    "tree model is clearly better.",
                    counted(found.tools, found.tool_noun()))};
  }

  std::vector<std::string> models;
  std::vector<std::string> titles;
  const auto add = [&](bool is_wanted, const char* name, const char* title) {
    if (!is_wanted) return;
    models.emplace_back(name);
    titles.emplace_back(title);
  };
  add(is_narrow && has_classes, "logistic", "logistic regression");
  add(is_narrow && !has_classes && !is_censored, "linear", "linear regression");
  add(!is_censored, "forest", "a random forest");
  add(boosts, "gbt", "gradient-boosted trees");
  add(is_narrow && is_life, "aft", "an accelerated failure time (AFT) model");
  add(blends, "blend", "a blend of three cautious models");
  Advice advice{"Models",
                fmt::format("{} {}.", models.size() > 1 ? "Compare" : "Use", in_words(titles)),
                "",
                {{"model", list_names(models)}}};
  if (has_classes) {
    explain_classes(found, counts, advice);
    return advice;
  }
  advice.reason = describe_failures(found);
  if (is_censored) {
    advice.reason += fmt::format(
        "{} are from tools that had not yet failed (censored rows). These models can learn from them too.",
        counted(counts.censored, "row"));
    return advice;
  }
  advice.reason += fmt::format("There are {} with a known label, which is {} for gradient-boosted trees. ",
                               counted(counts.failed, "row"), boosts ? "enough" : "too few");
  advice.reason += is_narrow ? "Linear regression shows whether the more complex tree models are needed."
                             : fmt::format("With {} features, a linear model would be slow to fit.", width);
  if (is_narrow && is_life) advice.reason += " The AFT model is the standard statistical model of lifetimes.";
  if (is_narrow && found.label) add_linear_safeguards(found.columns[*found.label].sd, advice);
  return advice;
}

Advice split_advice(const Exploration& found, const RowCounts& counts) {
  const Problem& problem = found.problem;
  const std::string noun = found.tool_noun();
  const char* by = problem.roles.group.empty() ? "file" : "group";
  const std::string alike = fmt::format(
      "Rows from the same {0} resemble each other, so a fair score needs {0}s that the model has not seen. ",
      noun);
  if (found.tools >= kToolsForTestSet) {
    // With so few tools, the way that they fall into five folds could decide which model wins.
    const bool leaves_one_out = found.tools <= kMostToolsToLeaveOut && found.rows <= kMostRowsToLeaveOut &&
                                problem.class_count() == 0 && counts.censored == 0;
    const std::string folds = leaves_one_out
                                  ? "Each of the rest is predicted by a model trained on the others."
                                  : "The rest are divided into five groups (folds), and each group is "
                                    "predicted by a model trained on the other four.";
    Advice advice{
        "Split",
        fmt::format("Keep a fifth of the {}s for a final test, and cross-validate on the rest.", noun),
        fmt::format("{}{} The test {}s are not used to choose the model.", alike, folds, noun),
        {{"split-by", by}, {"folds", leaves_one_out ? "groups" : "5"}, {"test-fraction", "0.2"}}};
    if (problem.class_count() == 0 && found.failed_tools.value_or(found.tools) >= kToolsForTestSet) {
      advice.settings.emplace_back("interval", "0.9");
      advice.reason += " Each prediction also gets a range that should hold the true value 90% of the time.";
    }
    return advice;
  }
  if (found.tools > 1) {
    return {"Split",
            fmt::format("Leave out one {} at a time, and predict it from the others.", noun),
            alike + fmt::format("With only {}, none can be set aside for a final test.",
                                counted(found.tools, noun)),
            {{"split-by", by}, {"folds", "groups"}}};
  }
  const std::string caveat =
      " There is only one tool, so the scores do not show how a model does on another.";
  if (!problem.roles.order.empty() && found.has_timeline && problem.remaining() == nullptr &&
      counts.failed >= kRowsForBoosting && found.timing.sampling &&
      found.timing.sampling->repeated_share < 0.5) {
    return {"Split",
            "Train on earlier rows, and test on later ones.",
            "Shuffling the rows would let a model see the future." + caveat,
            {{"split-by", "time"}}};
  }
  return {"Split",
          "Test on blocks of neighbouring rows.",
          "Neighbouring rows are often alike, so shuffling them would make the scores too good." + caveat,
          {{"split-by", "blocks"}}};
}

}  // namespace wearcast
