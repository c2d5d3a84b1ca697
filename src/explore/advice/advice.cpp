#include "wearcast/explore/advice.hpp"

#include <algorithm>

#include "advice/sections.hpp"
#include "advice/wording.hpp"

namespace wearcast {
namespace {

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
  add("event", {roles.event}, "the mark of a failure");
  add("weight", {roles.weight}, "each row's weight");
  advice.verdict = parts.empty() ? "No column says which tool or time a row belongs to."
                                 : fmt::format("Use {}.", in_words(parts));
  std::vector<std::string> guessed_options;
  for (const Guess& guess : found.guesses.made) {
    if (guess.role == "label" || guess.role == "conditions") continue;
    advice.reason += fmt::format("{} was chosen {}. ", in_quotes(guess.value), guess.reason);
    guessed_options.push_back(spell_option(guess.role));
  }
  advice.reason +=
      !guessed_options.empty() ? fmt::format("If that is wrong, set {} yourself.", in_words(guessed_options))
      : parts.empty()          ? message("If there are such columns, name them with [[group]] and [[order]].")
                               : "You named these columns, or they have the standard names.";
  std::vector<std::string> conditions;
  for (const ColumnSummary& column : found.columns) {
    if (column.missing > 0 && find_name(roles.group, column.name))
      conditions.push_back(fmt::format("!is.na({})", formula_name(column.name)));
  }
  if (conditions.empty()) return advice;
  std::string filter = problem.where ? fmt::format("({})", problem.where->to_string()) : "";
  for (const std::string& condition : conditions) filter += (filter.empty() ? "" : " & ") + condition;
  advice.settings.emplace_back("where", filter);
  advice.reason += " Rows that name no tool are left out, since validation keeps each tool's rows together.";
  return advice;
}

/// The unwanted columns that `.` took or would have taken. One that the formula names stays.
std::vector<std::string> features_to_drop(const Exploration& found, const std::set<std::string>& unwanted) {
  std::vector<std::string> names;
  names.reserve(found.guesses.siblings.size());
  for (const Sibling& sibling : found.guesses.siblings) names.push_back(sibling.column);
  for (const std::string& name : found.problem.terms.dot_took) {
    if (unwanted.contains(name) && !is_named_in_formula(found, name)) names.push_back(name);
  }
  return names;
}

/// Whether the order column is the tool's age, and the formula neither has it nor removes it.
bool adds_age(const Exploration& found) {
  const Terms& terms = found.problem.terms;
  const std::string age = formula_name(found.problem.roles.order);
  return found.timing.order_is_age && !terms.removed.contains(age) && terms.label.to_string() != age &&
         std::ranges::none_of(terms.features,
                              [&](const Expression& term) { return term.to_string() == age; });
}

bool leaves_no_feature(const Exploration& found, std::span<const std::string> dropped) {
  return !dropped.empty() && !adds_age(found) &&
         std::ranges::all_of(found.problem.terms.features, [&](const Expression& term) {
           const Expression& input = innermost_input(term);
           return input.is_column() && std::ranges::count(dropped, input.name) > 0;
         });
}

Advice formula_advice(const Exploration& found, const std::vector<std::string>& dropped,
                      const HistoryPlan& history) {
  const Problem& problem = found.problem;
  std::string formula = fmt::format("{} ~ {}", problem.terms.label.to_string(),
                                    parse_formula(problem.formula).terms.to_string());
  Advice advice{"Formula", fmt::format("Predict {}", in_quotes(problem.terms.label.title()))};
  for (const Guess& guess : found.guesses.made) {
    if (guess.role == "label")
      advice.reason = message(
          "This label (the value to predict) was chosen {}. To predict something else, give [[formula]]. To "
          "work without a label, give [[task forecast]] or [[task anomaly]]. ",
          guess.reason);
  }
  for (const std::string& name : dropped) formula += " - " + formula_name(name);
  if (!dropped.empty()) {
    advice.verdict += ", without using " + names_in_words(dropped, 6);
    advice.reason += fmt::format("The findings explain why {} left out. ",
                                 plural(dropped.size(), "that column is", "those columns are"));
  }
  if (adds_age(found)) {
    formula += " + " + formula_name(problem.roles.order);
    advice.reason +=
        fmt::format("{} starts again with each tool, so it is the tool's age, and the model uses it too. ",
                    in_quotes(problem.roles.order));
  }
  if (!history.signals.empty()) {
    formula += " + history(";
    for (const std::string& name : history.signals)
      formula += (formula.ends_with("history(") ? "" : " + ") + formula_name(name);
    formula += fmt::format(", {})", history.window);
  }
  advice.verdict += '.';
  advice.reason = advice.reason.empty() ? "No column needs to be left out of your formula."
                                        : advice.reason.substr(0, advice.reason.size() - 1);
  advice.settings.emplace_back("formula", formula);
  return advice;
}

/// In place of a study. `why` ends with a space.
Advice ask_for_label(const Exploration& found, const std::string& why) {
  Advice advice{"Label", "Choose what to predict.", why};
  for (const auto& [label, reason] : found.guesses.label_candidates) {
    advice.reason += fmt::format("{} {}. ", label, reason);
    advice.formulas.push_back(label + " ~ .");
  }
  advice.reason += message(
      "Run explore again with [[formula]], such as \"{}\". To work without a label, give [[task forecast]] "
      "or [[task anomaly]].",
      advice.formulas.empty() ? "wear ~ ." : advice.formulas[0]);
  return advice;
}

}  // namespace

bool advises_study(std::span<const Advice> advice) {
  return std::ranges::any_of(advice, [](const Advice& item) {
    return std::ranges::any_of(item.settings, [](const auto& setting) { return setting.first == "formula"; });
  });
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
  const auto ask = [&](const char* why) {
    return std::vector{columns_advice(found, false), ask_for_label(found, why)};
  };
  if (!found.counts)
    return ask("No column is clearly the label (the value to predict), so no study is advised yet. ");
  if (std::ranges::any_of(findings, &Finding::rules_out_label))
    return ask("A study of this label would have nothing to learn, as the findings explain. ");
  const std::vector<std::string> dropped = features_to_drop(found, unwanted);
  if (leaves_no_feature(found, dropped))
    return ask(
        "Without the columns that the findings speak against, nothing is left to predict this label from. ");
  const HistoryPlan history = plan_history(found, unwanted);
  std::vector<Advice> advice{columns_advice(found, history.needs_series),
                             formula_advice(found, dropped, history)};
  if (history.conditions) advice.push_back(*history.conditions);
  advice.insert(advice.end(), {history.resampling, history.windows,
                               model_advice(found, *found.counts, history.signals.size()),
                               split_advice(found, *found.counts)});
  return advice;
}

}  // namespace wearcast
