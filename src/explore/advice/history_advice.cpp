#include "advice/sections.hpp"
#include "advice/wording.hpp"
#include "measure/by_group.hpp"
#include "wearcast/dataset/preparation.hpp"
#include "wearcast/features/history.hpp"

namespace wearcast {
namespace {

/// Each signal gives several features.
constexpr std::size_t kMostSignals = 50;
/// With more signals for each of a few tools, their history mostly helps a model to recognise those tools.
constexpr std::int64_t kMostSignalsPerTool = 3;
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
  if (found.unsorted.is_label && !found.unsorted.tools.empty())
    return "Some tools' rows are out of order, and there is no time column to sort them by.";
  if (!found.problem.per_group.empty()) return message("[[per-group]] keeps only one row of each tool.");
  if (roles.order.empty() && roles.group.empty() && !roles.one_series && found.files == 1)
    return message(
        "No column says which rows follow each other. Name the time column with [[order]]. If the rows are "
        "already in order and from one tool, give [[group none]].");
  if (found.timing.median_rows < kFewestRowsForHistory)
    return fmt::format("A typical tool has only {}, which is too few for a moving average.",
                       counted(found.timing.median_rows, "row"));
  return "";
}

void plan_windows(const Exploration& found, const std::set<std::string>& unwanted, HistoryPlan& plan) {
  std::vector<std::size_t> chosen;
  for (std::size_t i = 0; i < found.signals.size(); ++i) {
    if (found.timing.memories[i].rows > 0 && !unwanted.contains(found.columns[found.signals[i]].name))
      chosen.push_back(i);
  }
  plan.windows = {"Windows", "Do not add moving averages or trends (history terms).", why_no_history(found)};
  if (!plan.windows.reason.empty()) return;
  if (chosen.empty()) {
    plan.windows.reason =
        "No signal is correlated with its own previous value, so earlier rows would add nothing.";
    return;
  }
  // A remaining life is the exception, since it depends on how fast a signal changes.
  if (found.tools > 1 && found.tools <= kMostToolsOfDefaultBlend && !plan.needs_series &&
      std::ssize(chosen) > kMostSignalsPerTool * found.tools && !predicts_life(found)) {
    plan.windows.reason = fmt::format(
        "There are already {} for only {}. With still more features, a model would fit these {}s better, and "
        "a new one worse.",
        counted(std::ssize(found.signals), "signal"), counted(found.tools, found.tool_noun()),
        found.tool_noun());
    return;
  }
  std::vector<double> memories;
  memories.reserve(chosen.size());
  for (const std::size_t i : chosen) memories.push_back(found.timing.memories[i].rows);
  const double memory = median_of(memories);
  const std::int64_t n =
      round_window(std::min(memory / 2, static_cast<double>(found.timing.median_rows) / 6));
  plan.windows.reason = fmt::format(
      "Averaging over recent rows smooths out noise, and trends show how fast a tool is changing. {} {} "
      "correlated with {} own earlier values, typically for {} rows (from {} to {}). The base window of {} "
      "rows is at most half of that, and at most a sixth of a typical tool's {}, so that the averages still "
      "follow "
      "real changes.",
      counted(std::ssize(chosen), "signal"), plural(chosen.size(), "stays", "stay"),
      plural(chosen.size(), "its", "their"), memory, std::ranges::min(memories), std::ranges::max(memories),
      n, counted(found.timing.median_rows, "row"));
  if (plan.needs_series) {
    plan.windows.verdict = fmt::format("Keep your formula's history terms, or try history(SIGNAL, {}).", n);
    return;
  }
  // Do not choose by the label, whose values in the held-out tools must not shape the model.
  std::ranges::stable_sort(chosen, std::greater(),
                           [&](std::size_t i) { return found.timing.memories[i].rows; });
  if (chosen.size() > kMostSignals) {
    plan.windows.reason += fmt::format(" Only the {} slowest signals get these features.", kMostSignals);
    chosen.resize(kMostSignals);
  }
  std::ranges::sort(chosen);
  for (const std::size_t i : chosen) plan.signals.push_back(found.columns[found.signals[i]].name);
  plan.window = n;
  plan.needs_series = true;
  plan.windows.verdict =
      fmt::format("Add moving averages and trends of {} (history terms), over {} to {} rows.",
                  counted(std::ssize(chosen), "signal"), (n + 1) / 2, 3 * n);
}

Advice resampling_advice(const Exploration& found, bool has_history) {
  Advice advice{"Resampling", "Use the rows as they are, without resampling."};
  const std::optional<Sampling>& sampling = found.timing.sampling;
  if (!sampling) {
    advice.reason = found.problem.roles.order.empty()
                        ? "There is no column of times."
                        : "No tool has several rows with a time, so their spacing is unknown.";
    return advice;
  }
  const Box& steps = sampling->steps;
  advice.reason = describe_steps(found, *sampling, rounded(steps.median));
  if (const double step = found.problem.resample; step > 0 && has_history) {
    advice.verdict = fmt::format("Resample to steps of {}, as you asked.", step);
    advice.settings.emplace_back("resample", fmt::format("{}", step));
    return advice;
  }
  if (sampling->is_regular() || steps.median == 0) return advice;
  advice.reason +=
      fmt::format(" The steps range from {} to {}.", rounded(steps.minimum), rounded(steps.maximum));
  if (!has_history) {
    advice.reason += " That would matter only for moving averages and trends.";
  } else if (sampling->mean_step > kFinestGrid * steps.median || found.filtered_rows > 0) {
    advice.reason += found.filtered_rows > 0 ? " No step is advised, because moving averages also use the "
                                               "rows that you filtered out, whose spacing may differ."
                                             : " Even steps would mostly fall into long pauses, so it is "
                                               "better to average over a number of rows.";
  } else {
    const std::string step = fmt::format("{:.3g}", steps.median);
    advice.verdict = fmt::format("Resample to steps of {}.", step);
    advice.reason +=
        " Without resampling, a moving average over a fixed number of rows would cover a different time in "
        "each place.";
    advice.settings.emplace_back("resample", step);
  }
  return advice;
}

Advice conditions_advice(const Exploration& found, const ConditionEffect& effect, const HistoryPlan& plan) {
  const std::vector<std::string>& names = found.problem.conditions;
  Advice advice{"Conditions",
                fmt::format("Correct the signals for the operating conditions in {}.", names_in_words(names)),
                fmt::format("The operating point is set by {}. ", effect.description)};
  advice.reason +=
      effect.shares.empty()
          ? "No signal depends on it."
          : fmt::format(
                "It affects {}, and explains {} of the variance of a typical one. Without the correction, "
                "moving averages would follow the changes of setting instead of the wear. The window "
                "lengths are chosen from the corrected signals.",
                counted(std::ssize(effect.shares), "signal"), percent(median_of(effect.shares)));
  if (std::ranges::count(found.guesses.made, "conditions", &Guess::role) > 0)
    advice.reason += message(
        " This was guessed from where the signals jump. If other columns set the operating point, name them "
        "with [[conditions]].");
  std::vector<std::string> in_history = columns_in(history_signals(found.problem.terms.features));
  for (const Expression& term : found.problem.terms.features) {
    if (term.is_call("history")) term.collect_columns(in_history);
  }
  in_history.insert(in_history.end(), plan.signals.begin(), plan.signals.end());
  if (std::ranges::all_of(in_history, [&](const std::string& name) {
        return find_name(names, name) || name == found.problem.roles.order;
      })) {
    advice.verdict =
        "Do not correct the signals for operating conditions, since only history terms need that.";
  } else {
    advice.settings.emplace_back("conditions", list_names(names));
  }
  return advice;
}

}  // namespace

std::string describe_steps(const Exploration& found, const Sampling& sampling,
                           const std::string& median_step) {
  const std::string order = in_quotes(found.problem.roles.order);
  if (sampling.steps.median == 0)
    return fmt::format(
        "In {} of the rows, {} is the same as in the row before, so it does not tell how the rows are "
        "spaced.",
        percent(sampling.repeated_share), order);
  return fmt::format(
      "The rows are {} spaced: the typical step in {} is {}, and {}{} of the steps are within 10% of that.",
      sampling.is_regular() ? "evenly" : "unevenly", order, median_step,
      sampling.even_share < 0.9 ? "only " : "", percent(sampling.even_share));
}

HistoryPlan plan_history(const Exploration& found, const std::set<std::string>& unwanted) {
  HistoryPlan plan{.needs_series = follows_tools({.terms = found.problem.terms}, false)};
  plan_windows(found, unwanted, plan);
  plan.resampling = resampling_advice(found, plan.needs_series);
  if (found.condition_effect) plan.conditions = conditions_advice(found, *found.condition_effect, plan);
  return plan;
}

}  // namespace wearcast
