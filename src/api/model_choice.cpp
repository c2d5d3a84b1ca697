#include <algorithm>

#include "fitting.hpp"

namespace wearcast::api {

std::uint32_t ModelChoice::seed() const {
  const Parameter& parameter = seed_parameter();
  const auto given = fixed.find(parameter.name);
  return static_cast<std::uint32_t>(std::get<std::int64_t>(
      given == fixed.end() ? parameter.default_value : parameter.parse(given->second)));
}

std::vector<std::string> ModelChoice::effective(const std::set<std::string>& may_be_unused) const {
  std::vector<std::string> names;
  for (const auto& entry : fixed) {
    if (!may_be_unused.contains(entry.first)) names.push_back(entry.first);
  }
  for (const std::string& text : axes) names.push_back(parse_axis(text).name);
  return names;
}

std::vector<const Family*> ModelChoice::families(std::optional<Task> task) const {
  if (!named.empty()) return named;
  std::vector<const Family*> usual;
  for (const Family& family : wearcast::families()) {
    if (family.is_default && family.is_among(known_task) &&
        (!task || family.only_task.value_or(*task) == *task))
      usual.push_back(&family);
  }
  return usual;
}

ModelChoice choose_models(std::span<const std::string> models, const ParameterValues& parameters,
                          const ProblemOptions& problem) {
  ModelChoice choice{.known_task = problem.known_task()};
  for (const std::string& name : models) {
    const Family* family = &family_named(name, choice.known_task);
    if (std::ranges::count(choice.named, family) == 0) choice.named.push_back(family);
  }
  for (const auto& [name, value] : parameters) choice.fixed[name] = to_string(value);
  // A model with nothing random would not check the seed.
  choice.seed();
  return choice;
}

TaskChoice choose_task(const ProblemOptions& problem, const ModelChoice& models) {
  const auto& [named, fixed, axes, metric, known_task] = models;
  TaskChoice choice{.positive = problem.positive};
  const auto ask = [&](std::string_view option, std::string_view value, std::optional<Task> task) {
    if (!task) return;
    if (choice.task && !suits(*task, *choice.task))
      throw input_error("{} is for {}, but {} is for {}.", choice.reason, name_of(*choice.task),
                        spell_option(option, value), name_of(*task));
    if (choice.task) return;
    choice.reason = spell_option(option, value);
    choice.task = task;
  };
  if (problem.task) ask("task", name_of(*problem.task), problem.task);
  if (problem.horizon) ask("horizon", "", Task::forecast);
  if (known_task == Task::anomaly) ask("formula", problem.formula, known_task);
  for (const Family* family : named) ask("model", family->name, family->only_task);
  if (!metric.empty()) ask("metric", metric, metric_named(metric).task);
  for (const auto& [name, value] : fixed) ask(name, value, task_implied(name, value));
  for (const std::string& text : axes) {
    const GridAxis axis = parse_axis(text);
    for (const std::string& value : axis.values) ask("grid", text, task_implied(axis.name, value));
  }
  if (!choice.task && named.size() == 1) ask("model", named[0]->name, named[0]->usual_task);
  choice.binomial = named.size() == 1 && make_candidate(*named[0], fixed).traits().takes_classes_as_numbers;
  if (!choice.positive.empty() && !choice.binomial) ask("positive", "", Task::classification);
  return choice;
}

DataNeeds needs_of(const ProblemOptions& problem, const ModelChoice& models,
                   std::span<const Candidate> candidates, bool report) {
  const auto sets_censoring = [](const std::string& axis) { return parse_axis(axis).name == "censored"; };
  return {.task = choose_task(problem, models),
          .folds = false,
          .order = std::ranges::any_of(models.families(std::nullopt), &Family::uses_order),
          .report = report,
          .check_label_is_life =
              !models.fixed.contains("censored") && std::ranges::none_of(models.axes, sets_censoring),
          .windows = std::ranges::any_of(candidates, &Candidate::has_windows)};
}

void check_suits(const TrainingData& data, const DataNeeds& needs, const Context& context) {
  if (data.ranks != context.comm.size())
    throw input_error("The data was loaded on {}, so it cannot be fitted on {}.", counted(data.ranks, "rank"),
                      context.comm.size());
  if (const TaskChoice choice = needs.task.value_or(TaskChoice());
      choice.task && choice.task != data.problem.task)
    throw input_error("{} is for {}, but the data was loaded for {}. Load it with [[task {}]].",
                      choice.reason, name_of(*choice.task), name_of(data.problem.task),
                      name_of(*choice.task));
  if (needs.windows && !data.problem.has_windows)
    throw input_error(
        "The data was loaded without what a lookback needs. Load it with the needs from check_options.");
  if (needs.report && !data.report_columns)
    throw input_error("The data was loaded without what a report needs.");
}

}  // namespace wearcast::api
