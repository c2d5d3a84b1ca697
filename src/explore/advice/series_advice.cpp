// The eight rules of Fono et al. (2021) for choosing a forecaster or a detector. The paper gives no numbers,
// so the thresholds are our own.
#include <algorithm>

#include "advice/sections.hpp"
#include "advice/wording.hpp"

namespace wearcast {
namespace {

/// The default window of a recurrent network.
constexpr std::int64_t kLongestShortDependency = 30;
constexpr double kLeastSlowCorrelation = 0.9;

bool counts_seconds(const Exploration& found) {
  const auto order = std::ranges::find(found.columns, found.problem.roles.order, &ColumnSummary::name);
  return order != found.columns.end() && order->time;
}

std::string time_text(const Exploration& found, double time) {
  if (!counts_seconds(found)) return rounded(time);
  for (const auto& [seconds, unit] :
       {std::pair(86400, "days"), std::pair(3600, "hours"), std::pair(60, "minutes")}) {
    if (time >= 2 * seconds) return fmt::format("{} {}", rounded(time / seconds), unit);
  }
  return rounded(time) + " s";
}

Advice regularity_advice(const Exploration& found, const SeriesTraits& series) {
  Advice advice{"Sampling", "Use the rows as they are."};
  const std::optional<Sampling>& sampling = found.timing.sampling;
  if (!sampling) {
    advice.reason =
        message("There is no time column ([[order]]), so the rows are assumed to be evenly spaced.");
    return advice;
  }
  advice.reason = describe_steps(found, *sampling, time_text(found, sampling->steps.median));
  if (series.reporting_share < 1)
    advice.reason +=
        fmt::format(" A typical signal has a new value in {} of the rows.", percent(series.reporting_share));
  if (series.is_regular) return advice;
  advice.verdict = "Prepare the rows first, because the readings come at uneven times.";
  advice.reason +=
      " The models in wearcast assume equal time steps. Models for uneven steps are still a matter of "
      "research.";
  advice.rules = {1};
  return advice;
}

std::string timing_terms(const Exploration& found, const SeriesTraits& series) {
  const std::string span =
      fmt::format("{:.1g}", 10 * series.mean_step / std::max(series.reporting_share, 1e-4));
  const bool report_together = series.reporting_share == 1;
  std::string terms =
      report_together ? fmt::format(" + diff({})", formula_name(found.problem.roles.order)) : "";
  for (const std::size_t j : series.signals) {
    const std::string name = formula_name(found.columns[j].name);
    if (!report_together)
      terms += fmt::format(" + time_since({0}) + report_count({0}, {1})", name, std::stod(span));
    terms += fmt::format(" + time_slope({})", name);
  }
  return terms;
}

Advice preparation_advice(const Exploration& found, const SeriesTraits& series, SeriesPlan& plan) {
  const auto loss = [&](const Grid& grid) {
    return fmt::format("Keeping one reading every {} loses {} of a typical signal's variance",
                       time_text(found, grid.step), percent(grid.lost));
  };
  Advice advice{.topic = "Preparation"};
  const Grid grid = series.grid.value_or(Grid());
  const Grid clock = series.clock.value_or(Grid());
  const std::string of_clock = series.clock
                                   ? fmt::format(
                                         "The sensors mostly report every {}. Keeping only the regular "
                                         "readings loses {} of a typical signal's variance",
                                         time_text(found, clock.step), percent(clock.lost))
                                   : "The sensors do not report at a fixed interval";
  const std::string limit = percent(Grid::kMostLost);
  if (found.problem.resample > 0) {
    advice.verdict = fmt::format("Resample to steps of {}, as you asked.", time_text(found, grid.step));
    advice.reason = loss(grid) + '.';
    advice.rules = {2};
  } else if (series.preparation == SeriesPreparation::clock) {
    advice.verdict =
        fmt::format("Keep only the regular readings, one every {}.", time_text(found, clock.step));
    advice.reason = fmt::format(
        "{}, and up to {} is acceptable. A missing reading is replaced by the one before.", of_clock, limit);
    advice.rules = {4};
  } else if (series.preparation == SeriesPreparation::resample) {
    advice.verdict = fmt::format("Resample to steps of {}.", time_text(found, grid.step));
    advice.reason = fmt::format(
        "{}. {}, and up to {} is acceptable. Each step takes the latest reading, so this also works on live "
        "data.",
        of_clock, loss(grid), limit);
    advice.rules = {2};
  } else {
    advice.verdict = "Keep all rows, and also give the model the times between readings.";
    advice.reason =
        fmt::format("{}. {}, but only {} is acceptable. Shorter steps would mostly repeat values.", of_clock,
                    loss(grid), limit);
    advice.rules = {3};
    plan.formula += timing_terms(found, series);
  }
  plan.resample = series.resampling_step();
  if (plan.resample > 0) advice.settings.emplace_back("resample", fmt::format("{}", plan.resample));
  return advice;
}

std::string dependency_text(const SeriesTraits& series) {
  if (series.longest_lag == 0)
    return "No signal varies over enough rows to measure how much its past matters.";
  const std::string past =
      series.dependency == 0
          ? "A typical signal's past does not help to predict it."
          : fmt::format(
                "The last {} enough to predict a typical signal, and looking back up to {} steps does no "
                "better.",
                series.dependency == 1 ? "step is" : counted(series.dependency, "step") + " are",
                series.longest_lag);
  return fmt::format("{} It changes {}: its correlation with its previous value is {:.2f}.", past,
                     series.step_correlation >= kLeastSlowCorrelation ? "slowly" : "quickly",
                     series.step_correlation);
}

Advice window_advice(const Exploration& found, const SeriesTraits& series, SeriesPlan& plan) {
  Advice advice{"Window", "Keep the detector's default window lengths.", dependency_text(series)};
  advice.rules = {6};
  if (found.problem.task != Task::forecast) return advice;
  const auto horizon = static_cast<std::int64_t>(found.problem.horizon);
  const std::int64_t wanted = std::max({2 * series.dependency, 4 * horizon, std::int64_t{8}});
  plan.lookback = std::clamp<std::int64_t>(std::min(wanted, series.steps_of_typical_tool / 5), 1, 2000);
  advice.verdict = fmt::format("Forecast from the last {}.", counted(plan.lookback, "step"));
  advice.reason +=
      plan.lookback < wanted
          ? " A longer window would leave too few steps to learn from."
          : " The window is at least twice the useful past, four times the steps to forecast, and 8 steps.";
  advice.settings.emplace_back("lookback", std::to_string(plan.lookback));
  return advice;
}

/// Fills `families`, with the advised one first.
Advice forecaster_advice(const Exploration& found, const SeriesTraits& series, Effort effort,
                         std::vector<std::string>& families) {
  const std::size_t horizon = found.problem.horizon;
  Advice advice{.topic = "Model"};
  if (series.dependency > kLongestShortDependency) {
    families = {"tcn"};
    advice.reason =
        "Values from long ago matter here. A temporal convolutional network (tcn) is a neural network that "
        "can look far back.";
    advice.rules = {6};
  } else if (horizon > 1) {
    families = {"lstm"};
    advice.reason = fmt::format(
        "For {} steps ahead, a recurrent neural network (lstm), which reads the steps in order, suits better "
        "than a plain one.",
        horizon);
    advice.rules = {5, 6};
  } else {
    families = {"mlp"};
    advice.reason =
        "Only one step is forecast and only the recent past matters, so a plain neural network (mlp) is "
        "enough.";
    advice.rules = {6};
  }
  families.emplace_back("linear");
  if (effort == Effort::low) {
    families = {"linear"};
    advice.reason +=
        " You asked for low effort, so a linear model takes its place. It has nothing to tune, and fits in "
        "seconds.";
  } else {
    advice.reason += " A linear model is often as good, so the study compares them and keeps the better.";
  }
  return advice;
}

Advice effort_advice(const Exploration& found, Effort effort, std::vector<std::string>& families,
                     SeriesPlan& plan) {
  Advice advice{.topic = "Effort", .rules = {8}};
  if (found.problem.task == Task::anomaly) {
    advice.verdict = effort == Effort::high ? "Record some faults, and compare detectors on them."
                                            : "Keep the detector's default settings.";
    advice.reason = message(
        "Healthy rows alone cannot show which detector finds more faults. Once you have rows with marked "
        "faults, wearcast evaluate can compare this detector with a neural network, such as [[model tcn]]. "
        "It also shows the effect of another [[smoothing]] or [[false-alarm-rate]].");
  } else if (effort == Effort::high) {
    for (const char* family : {"tcn", "gru", "gbt"}) {
      if (std::ranges::count(families, family) == 0) families.emplace_back(family);
    }
    plan.seeds = 3;
    advice.verdict = "Try the complex models too, and average three networks of each kind.";
    advice.reason =
        "A simple model may not reach the highest accuracy. The study takes several times as long.";
  } else {
    advice.verdict = "Start with simple models.";
    advice.reason = message("If the study's errors are too large, run explore again with [[effort {}]].",
                            effort == Effort::low ? "medium" : "high");
  }
  return advice;
}

/// Removes the families that are too slow. If all are, the fastest stays.
Advice latency_advice(const Exploration& found, const SeriesTraits& series, const Wishes& wishes,
                      const SeriesPlan& plan, std::vector<std::string>& families) {
  Advice advice{"Latency", "Response time is not considered."};
  if (!wishes.latency_budget) {
    advice.reason = message(
        "If each record must be scored within a time limit, give it in milliseconds with [[latency-budget "
        "MS]]. Each model is then timed on this computer.");
    return advice;
  }
  const double budget = *wishes.latency_budget;
  const bool is_forecast = found.problem.task == Task::forecast;
  std::vector<double> times;
  std::vector<std::string> texts;
  std::vector<std::string> kept;
  for (const std::string& family : families) {
    times.push_back(wishes.measure_latency(plan, family));
    texts.push_back(
        fmt::format("{} ms for {}", rounded(times.back(), 2), is_forecast ? family : "the detector"));
    if (times.back() <= budget) kept.push_back(family);
  }
  advice.rules = {7};
  advice.reason = fmt::format(
      "On this computer, 95% of the records were read, prepared and scored within {}.", in_words(texts));
  const std::string of_budget = fmt::format("the budget of {} ms", rounded(budget));
  if (kept.empty()) {
    kept = {families[static_cast<std::size_t>(std::ranges::min_element(times) - times.begin())]};
    advice.verdict = is_forecast ? fmt::format("No model meets {}, and {} comes closest.", of_budget, kept[0])
                                 : fmt::format("The detector does not meet {}.", of_budget);
    advice.reason +=
        fmt::format(" Fewer signals{} would be faster.", is_forecast ? " or a shorter horizon" : "");
  } else {
    advice.verdict = fmt::format("{}{} {} {}.", kept.size() < families.size() ? "Only " : "",
                                 is_forecast ? in_words(kept) : "The detector",
                                 plural(kept.size(), "meets", "meet"), of_budget);
  }
  const double ahead =
      static_cast<double>(found.problem.horizon) * (plan.resample > 0 ? plan.resample : series.mean_step);
  if (counts_seconds(found) && 10 * ahead > std::ranges::max(times))
    advice.reason +=
        fmt::format(" That is under 1% of the {} that the forecast looks ahead, so it hardly matters.",
                    time_text(found, ahead));
  families = std::move(kept);
  return advice;
}

/// Without the columns that the findings speak against, where a `.` took them.
std::string series_formula(const Exploration& found, const std::set<std::string>& unwanted) {
  const Problem& problem = found.problem;
  // A detector must see a constant signal change.
  if (problem.task == Task::anomaly) return problem.formula;
  std::string removed;
  for (const std::string& name : problem.terms.dot_took) {
    if (unwanted.contains(name)) removed += " - " + formula_name(name);
  }
  const Formula formula = parse_formula(problem.formula, problem.task);
  const std::string left = formula.label.to_string();
  if (std::ranges::all_of(problem.signals(),
                          [&](const std::string& name) { return unwanted.contains(name); }))
    removed.clear();
  return fmt::format("{}{} ~ {}{}", left, left == "." || left.starts_with(". ") ? removed : "",
                     formula.terms.to_string(), removed);
}

}  // namespace

std::vector<Advice> advise_on_series(const Exploration& found, const SeriesTraits& series,
                                     const std::set<std::string>& unwanted, const Wishes& wishes) {
  const Problem& problem = found.problem;
  const bool is_forecast = problem.task == Task::forecast;
  SeriesPlan plan{series_formula(found, unwanted)};
  std::vector<Advice> advice{regularity_advice(found, series)};
  if (series.preparation != SeriesPreparation::none)
    advice.push_back(preparation_advice(found, series, plan));
  Advice task{
      "Task",
      is_forecast
          ? fmt::format("Forecast {}, {} ahead.", names_in_words(problem.signals(), 4),
                        counted(static_cast<std::int64_t>(problem.horizon), "step"))
          : fmt::format("Watch {} for anomalies.", names_in_words(columns_in(problem.terms.features), 4)),
      is_forecast
          ? fmt::format("A step is {}.", plan.resample > 0 ? time_text(found, plan.resample) : "a row")
          : message("The detector learns all rows as healthy. Leave out any faulty ones with [[where]]."),
      {{"task", std::string(name_of(problem.task))}, {"formula", plan.formula}}};
  if (is_forecast) task.settings.emplace_back("horizon", std::to_string(problem.horizon));
  advice.insert(advice.begin(), std::move(task));
  if (!is_forecast && found.condition_effect) {
    advice.push_back({"Conditions",
                      fmt::format("Correct the signals for the operating conditions in {}.",
                                  names_in_words(problem.conditions)),
                      "These columns set the operating point. Without the correction, a change of setting "
                      "would look like a fault.",
                      {{"conditions", list_names(problem.conditions, problem.conditions.size())}}});
  }
  advice.push_back(window_advice(found, series, plan));

  std::vector<std::string> families{"checks"};
  Advice model =
      is_forecast
          ? forecaster_advice(found, series, wishes.effort, families)
          : Advice{"Model", "",
                   "The default detector makes four checks: whether each signal follows its usual course, "
                   "whether it agrees with the other signals, whether the machine is in a known state, and "
                   "whether a value is stuck. A forecasting model would make only the first check, and could "
                   "get used to a lasting fault."};
  const Advice effort = effort_advice(found, wishes.effort, families, plan);
  const Advice latency = latency_advice(found, series, wishes, plan, families);
  model.verdict = fmt::format(
      "Use {}{}.", is_forecast ? families[0] : "the default detector",
      families.size() > 1 ? ", and compare it with " + in_words(std::span(families).subspan(1)) : "");
  model.settings.emplace_back("model", list_names(families));
  if (plan.seeds > 1 && std::ranges::any_of(families, [](const std::string& name) {
        return name != "linear" && name != "gbt";
      }))
    model.settings.emplace_back("seeds", std::to_string(plan.seeds));
  advice.insert(advice.end(), {model, effort, latency});
  return advice;
}

}  // namespace wearcast
