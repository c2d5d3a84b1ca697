#include "advice/sections.hpp"
#include "advice/wording.hpp"
#include "measure/by_group.hpp"
#include "wearcast/dataset/preparation.hpp"
#include "wearcast/features/history.hpp"

namespace wearcast {
namespace {

/// Each signal gives several features.
constexpr std::size_t kMostSignals = 50;
/// The most steps per row. A finer grid would mostly repeat values, at that cost in memory.
constexpr double kFinestGrid = 10;

/// The largest of 2, 3, 5, 10, 20, 30, 50 and so on that is not above `rows`.
std::int64_t round_window(double rows) {
  std::int64_t window = 2;
  for (std::int64_t power = 1; power <= 10000; power *= 10) {
    for (const std::int64_t digit : {2, 3, 5, 10}) {
      if (static_cast<double>(digit * power) <= rows) window = digit * power;
    }
  }
  return window;
}

std::string why_no_history(const Exploration& found) {
  const Roles& roles = found.problem.roles;
  if (!found.has_timeline) return "Some rows have no tool or no time.";
  if (!found.problem.per_group.empty())
    return message("[[per-group]] leaves one row of each tool to look at.");
  if (roles.order.empty() && roles.group.empty() && !roles.one_series && found.files == 1)
    return message(
        "No column says which rows follow each other. If they are one series, give [[order]] or "
        "[[group none]].");
  if (found.timing.median_rows < kFewestRowsForHistory)
    return fmt::format("A typical tool has only {}.", counted(found.timing.median_rows, "row"));
  return "";
}

void plan_windows(const Exploration& found, const std::set<std::string>& unwanted, HistoryPlan& plan) {
  std::vector<std::size_t> chosen;
  for (std::size_t i = 0; i < found.signals.size(); ++i) {
    if (found.timing.memories[i].rows > 0 && !unwanted.contains(found.columns[found.signals[i]].name))
      chosen.push_back(i);
  }
  plan.windows = {"Windows", "Use no history terms.", why_no_history(found)};
  if (!plan.windows.reason.empty()) return;
  if (chosen.empty()) {
    plan.windows.reason = "No signal has a memory: none is correlated with its own previous row.";
    return;
  }
  std::vector<double> memories;
  memories.reserve(chosen.size());
  for (const std::size_t i : chosen) memories.push_back(found.timing.memories[i].rows);
  const double memory = median_of(memories);
  const std::int64_t n =
      round_window(std::min(memory / 2, static_cast<double>(found.timing.median_rows) / 6));
  plan.windows.reason = fmt::format(
      "{} {} a memory, of {} to {} rows with a median of {}. A typical tool has {}. So n is a round number "
      "up to half of that median, and at most a sixth of a tool's rows: the windows, of n/2 to 3n rows, then "
      "smooth the noise and still follow the signals.",
      counted(std::ssize(chosen), "signal"), plural(chosen.size(), "has", "have"), std::ranges::min(memories),
      std::ranges::max(memories), memory, counted(found.timing.median_rows, "row"));
  if (plan.needs_series) {
    plan.windows.verdict = fmt::format("Keep the formula's history terms, or try history(x, {}).", n);
    return;
  }
  // Do not choose by the label, whose values in the held-out tools must not shape the model.
  std::ranges::stable_sort(chosen, std::greater(),
                           [&](std::size_t i) { return found.timing.memories[i].rows; });
  if (chosen.size() > kMostSignals) {
    plan.windows.reason += fmt::format(" The {} with the longest memory get them.", kMostSignals);
    chosen.resize(kMostSignals);
  }
  std::ranges::sort(chosen);
  for (const std::size_t i : chosen) plan.signals.push_back(found.columns[found.signals[i]].name);
  plan.window = n;
  plan.needs_series = true;
  plan.windows.verdict = fmt::format("Add history(x, {}) of {}: windows of {} to {} rows.", n,
                                     counted(std::ssize(chosen), "signal"), (n + 1) / 2, 3 * n);
}

Advice resampling_advice(const Exploration& found, bool has_history) {
  Advice advice{"Resampling", "Do not resample."};
  const std::optional<Sampling>& sampling = found.timing.sampling;
  if (!sampling) {
    advice.reason =
        "Without an order column that runs over several rows of a tool, there are no steps to measure.";
    return advice;
  }
  const Box& steps = sampling->steps;
  advice.reason = fmt::format("Sampling is {}: {} of the steps in {} are within a tenth of their median, {}.",
                              sampling->is_regular() ? "regular" : "irregular", percent(sampling->even_share),
                              in_quotes(found.problem.roles.order), rounded(steps.median));
  if (const double step = found.problem.resample; step > 0 && has_history) {
    advice.verdict = fmt::format("Resample to steps of {}, as you asked.", step);
    advice.settings.emplace_back("resample", fmt::format("{}", step));
    return advice;
  }
  if (sampling->is_regular()) return advice;
  advice.reason += fmt::format(" They run from {} to {}.", rounded(steps.minimum), rounded(steps.maximum));
  if (!has_history) {
    advice.reason += " That matters to history terms alone.";
  } else if (steps.median == 0 || sampling->mean_step > kFinestGrid * steps.median ||
             found.filtered_rows > 0) {
    advice.reason += found.filtered_rows > 0
                         ? " But history terms also see the rows that were filtered out."
                         : " An even grid would be mostly pauses, so windows had better count rows.";
  } else {
    const std::string step = fmt::format("{:.3g}", steps.median);
    advice.verdict = fmt::format("Resample to steps of {}.", step);
    advice.reason += " A window of so many rows would span unequal times.";
    advice.settings.emplace_back("resample", step);
  }
  return advice;
}

Advice conditions_advice(const Exploration& found, const ConditionEffect& effect, const HistoryPlan& plan) {
  const std::vector<std::string>& names = found.problem.conditions;
  Advice advice{"Conditions", fmt::format("Adjust the signals for {}.", names_in_words(names)),
                fmt::format("The operating point is set by {}. ", effect.description)};
  advice.reason += effect.shares.empty()
                       ? "No signal depends on it."
                       : fmt::format(
                             "It moves {}, and accounts for {} of the variance of a typical one. History "
                             "terms would average across those changes. The memories are those of the "
                             "adjusted signals.",
                             counted(std::ssize(effect.shares), "signal"), percent(median_of(effect.shares)));
  if (std::ranges::count(found.guesses.made, "conditions", &Guess::role) > 0)
    advice.reason +=
        message(" This is guessed from the signals' jumps. If other columns set it, give [[conditions]].");
  std::vector<std::string> in_history = columns_in(history_signals(found.problem.terms.features));
  for (const Expression& term : found.problem.terms.features) {
    if (term.is_call("history")) term.collect_columns(in_history);
  }
  in_history.insert(in_history.end(), plan.signals.begin(), plan.signals.end());
  if (std::ranges::all_of(in_history, [&](const std::string& name) {
        return find_name(names, name) || name == found.problem.roles.order;
      })) {
    advice.verdict = "Do not adjust the signals, since that is for history terms alone.";
  } else {
    advice.settings.emplace_back("conditions", list_names(names));
  }
  return advice;
}

}  // namespace

HistoryPlan plan_history(const Exploration& found, const std::set<std::string>& unwanted) {
  HistoryPlan plan{.needs_series = follows_tools({.terms = found.problem.terms}, false)};
  plan_windows(found, unwanted, plan);
  plan.resampling = resampling_advice(found, plan.needs_series);
  if (found.condition_effect) plan.conditions = conditions_advice(found, *found.condition_effect, plan);
  return plan;
}

}  // namespace wearcast
