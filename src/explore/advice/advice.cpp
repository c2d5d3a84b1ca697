#include "wearcast/explore/advice.hpp"

#include <algorithm>

#include "advice/sections.hpp"
#include "advice/wording.hpp"
#include "wearcast/features/feature_map.hpp"
#include "wearcast/features/history.hpp"

namespace wearcast {
namespace {

constexpr std::int64_t kToolsForTestSet = 10;
constexpr std::int64_t kRowsForBoosting = 100;

Advice columns_advice(const Exploration& found, bool has_history) {
  const Problem& problem = found.problem;
  const Roles& roles = problem.roles;
  Advice advice{.topic = "Columns"};
  std::vector<std::string> parts;
  const auto add = [&](const char* option, const std::vector<std::string>& names, const char* meaning) {
    if (names.empty() || names[0].empty()) return;
    advice.settings.emplace_back(option, list_names(names, names.size()));
    parts.push_back(fmt::format("{} as {}", names_in_words(names), meaning));
  };
  add("group", roles.group, "the tool");
  const bool needs_series = has_history || problem.remaining() != nullptr;
  if (roles.group.empty() && (roles.one_series || (needs_series && found.tools == 1)))
    advice.settings.emplace_back("group", "none");
  add("order", {roles.order}, "the time");
  add("event", {roles.event}, "the sign of a failure");
  add("weight", {roles.weight}, "the weight");
  advice.verdict =
      parts.empty() ? "No column tells a row's tool or time." : fmt::format("Take {}.", list_names(parts));
  for (const Guess& guess : found.guesses.made) {
    if (guess.role != "label" && guess.role != "conditions")
      advice.reason += fmt::format("The {} is guessed {}. ", guess.role, guess.reason);
  }
  advice.reason +=
      !advice.reason.empty() ? message("If that is wrong, give [[group]], [[order]] or [[event]].")
      : parts.empty()        ? message("If there are such columns, name them with [[group]] and [[order]].")
                             : "These were given, or have the usual names.";
  std::vector<std::string> conditions;
  for (const ColumnSummary& column : found.columns) {
    if (column.missing > 0 && find_name(roles.group, column.name))
      conditions.push_back(fmt::format("!is.na({})", formula_name(column.name)));
  }
  if (conditions.empty()) return advice;
  std::string filter = problem.where ? fmt::format("({})", problem.where->to_string()) : "";
  for (const std::string& condition : conditions) filter += (filter.empty() ? "" : " & ") + condition;
  advice.settings.emplace_back("where", filter);
  advice.reason += " Rows without a tool have no place in a split, and are left out.";
  return advice;
}

/// The formula's terms that are unwanted columns. If that is all of them, the first stays.
std::vector<std::string> features_to_drop(const Exploration& found, const std::set<std::string>& unwanted) {
  const std::vector<Expression>& terms = found.problem.terms.features;
  std::vector<std::string> names;
  for (const Expression& term : terms) {
    if (term.is_column() && unwanted.contains(term.name)) names.push_back(term.name);
  }
  if (!names.empty() && names.size() == terms.size()) names.erase(names.begin());
  return names;
}

Advice formula_advice(const Exploration& found, const std::vector<std::string>& dropped,
                      const HistoryPlan& history) {
  const Problem& problem = found.problem;
  const std::string label = problem.terms.label.to_string();
  std::string formula = fmt::format("{} ~ {}", label, parse_formula(problem.formula).terms.to_string());
  Advice advice{"Formula", fmt::format("Predict {}", in_quotes(problem.terms.label.title()))};
  for (const Guess& guess : found.guesses.made) {
    if (guess.role == "label")
      advice.reason = message(
          "The label is guessed {}. If that is wrong, give [[formula]], or without a label [[task forecast]] "
          "or [[task anomaly]]. ",
          guess.reason);
  }
  for (const std::string& name : dropped) formula += " - " + formula_name(name);
  if (!dropped.empty()) {
    advice.verdict += ", without " + names_in_words(dropped, 6);
    advice.reason += "The findings say what speaks against the features left out. ";
  }
  const std::string age = formula_name(problem.roles.order);
  if (found.timing.order_is_age && !problem.terms.removed.contains(age) && label != age &&
      std::ranges::none_of(problem.terms.features,
                           [&](const Expression& term) { return term.to_string() == age; })) {
    formula += " + " + age;
    advice.reason +=
        fmt::format("{} starts anew with each tool, so it is the tool's age, and joins the features. ",
                    in_quotes(problem.roles.order));
  }
  if (!history.signals.empty()) {
    formula += " + history(";
    for (const std::string& name : history.signals)
      formula += (formula.ends_with("history(") ? "" : " + ") + formula_name(name);
    formula += fmt::format(", {})", history.window);
  }
  advice.verdict += '.';
  advice.reason = advice.reason.empty() ? "The formula stays as it is."
                                        : advice.reason.substr(0, advice.reason.size() - 1);
  advice.settings.emplace_back("formula", formula);
  return advice;
}

Advice class_advice(const Exploration& found, const RowCounts& counts, Advice advice) {
  const auto rows = static_cast<double>(counts.failed + counts.censored);
  const std::int64_t rarest = std::ranges::min(found.class_rows);
  advice.reason =
      fmt::format("The label has {} classes, and the rarest has {} ({}).", found.class_rows.size(),
                  counted(rarest, "row"), percent(static_cast<double>(rarest) / rows));
  if (found.class_rows.size() == 2 && rarest == found.class_rows[1] &&
      static_cast<double>(rarest) < rows / 10 && rarest >= 20 && counts.censored == 0) {
    advice.reason +=
        " Accuracy would reward ignoring it, so rank by the area under the precision-recall curve.";
    advice.settings.emplace_back("metric", "pr_auc");
  }
  return advice;
}

Advice model_advice(const Exploration& found, const RowCounts& counts, const HistoryPlan& history) {
  const Problem& problem = found.problem;
  std::size_t width = problem.terms.features.size() + standard_term_count() * history.signals.size();
  for (const std::size_t j : found.features) {
    if (2 * found.columns[j].distinct <= found.columns[j].count)
      width += std::min(static_cast<std::size_t>(found.columns[j].distinct), kMostIndicatorLevels);
  }
  const bool is_narrow = width <= kMostLinearFeatures / 2;
  const bool has_classes = problem.class_count() > 0;
  const bool is_life = !has_classes && found.label && found.columns[*found.label].box.minimum >= 0 &&
                       (problem.has_events() || problem.remaining() != nullptr ||
                        outcome_named(problem.terms.label.title()) == Outcome::life);
  const bool is_censored = is_life && 5 * counts.censored >= counts.failed + counts.censored;
  const bool boosts = counts.failed >= kRowsForBoosting || is_censored;
  std::vector<std::string> models;
  if (is_narrow && !is_censored) models.emplace_back(has_classes ? "logistic" : "linear");
  if (!is_censored) models.emplace_back("forest");
  if (boosts) models.emplace_back("gbt");
  if (is_narrow && is_life) models.emplace_back("aft");

  Advice advice{"Models", fmt::format("Compare {}.", in_words(models)), "", {{"model", list_names(models)}}};
  if (has_classes) return class_advice(found, counts, advice);
  if (found.failed_tools)
    advice.reason =
        fmt::format("{} of {} failed{}. ", *found.failed_tools, counted(found.tools, found.tool_noun()),
                    problem.has_events() ? "" : ", if each did so at its last row");
  if (is_censored) {
    advice.reason +=
        fmt::format("{} are censored, and AFT and boosting's AFT loss learn from those directly.",
                    counted(counts.censored, "row"));
    return advice;
  }
  advice.reason += fmt::format("There are {} with a known label, which is {} for boosting. ",
                               counted(counts.failed, "row"), boosts ? "enough" : "too few");
  advice.reason += !is_narrow ? fmt::format("With {} features, a linear model would be slow to fit.", width)
                   : is_life  ? "A linear model shows whether trees are needed, and AFT is made for lives."
                              : "A linear model shows whether trees are needed.";
  return advice;
}

Advice split_advice(const Exploration& found, const RowCounts& counts) {
  const Problem& problem = found.problem;
  const std::string tools = counted(found.tools, found.tool_noun());
  const char* by = problem.roles.group.empty() ? "file" : "group";
  const std::string alike = "A tool's rows resemble each other, so they stay together. ";
  if (found.tools >= kToolsForTestSet) {
    Advice advice{"Split",
                  fmt::format("Use five folds of whole {}s, and keep a fifth for a test.", found.tool_noun()),
                  alike + fmt::format("{} are enough to spare some that no choice sees", tools),
                  {{"split-by", by}, {"folds", "5"}, {"test-fraction", "0.2"}}};
    const bool has_interval =
        problem.class_count() == 0 && found.failed_tools.value_or(found.tools) >= kToolsForTestSet;
    if (has_interval) advice.settings.emplace_back("interval", "0.9");
    advice.reason += has_interval ? ", and to calibrate a 90% interval." : ".";
    return advice;
  }
  if (found.tools > 1) {
    return {"Split",
            fmt::format("Leave one {} out at a time.", found.tool_noun()),
            alike + fmt::format("With {}, each is needed for validation, so there is no test set.", tools),
            {{"split-by", by}, {"folds", "groups"}}};
  }
  const std::string caveat = "With no tools to tell apart, the scores are not for unseen tools. ";
  if (!problem.roles.order.empty() && found.has_timeline && problem.remaining() == nullptr &&
      counts.failed >= kRowsForBoosting && found.timing.sampling &&
      found.timing.sampling->repeated_share < 0.5) {
    return {"Split",
            "Train on the past, and validate on what follows.",
            caveat + "Shuffled rows would let a model see the future.",
            {{"split-by", "time"}}};
  }
  return {"Split",
          "Validate on blocks of neighbouring rows.",
          caveat + "Neighbouring rows are often alike, so shuffling them would flatter a model.",
          {{"split-by", "blocks"}}};
}

}  // namespace

const char* command_to_follow(const Exploration& found) {
  return found.problem.task == Task::anomaly ? "train" : "tune";
}

std::vector<Advice> advise(const Exploration& found, std::span<const Finding> findings,
                           const Wishes& wishes) {
  std::set<std::string> unwanted;
  for (const Finding& finding : findings) unwanted.insert(finding.leave_out.begin(), finding.leave_out.end());
  if (found.series) {
    std::vector<Advice> advice = advise_on_series(found, *found.series, unwanted, wishes);
    advice.insert(advice.begin(), columns_advice(found, true));
    return advice;
  }
  if (!found.counts) {
    return {columns_advice(found, false),
            {"Formula", message("Name the label with [[formula]]."),
             "No column can be predicted from the others as they are."}};
  }
  const HistoryPlan history = plan_history(found, unwanted);
  std::vector<Advice> advice{columns_advice(found, history.needs_series),
                             formula_advice(found, features_to_drop(found, unwanted), history)};
  if (history.conditions) advice.push_back(*history.conditions);
  advice.insert(advice.end(),
                {history.resampling, history.windows, model_advice(found, *found.counts, history),
                 split_advice(found, *found.counts)});
  return advice;
}

}  // namespace wearcast
