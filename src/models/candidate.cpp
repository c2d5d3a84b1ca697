#include "wearcast/models/candidate.hpp"

#include <algorithm>

#include "wearcast/core/error.hpp"
#include "wearcast/core/names.hpp"
#include "wearcast/dataset/classes.hpp"

namespace wearcast {
namespace {

bool is_met(const Condition& condition, const Parameters& parameters, const Problem& problem) {
  if (condition.name == "event") return problem.has_events();
  std::string value =
      condition.name == "task" ? name_of(problem.task) : std::to_string(problem.class_count());
  if (condition.name != "task" && condition.name != "classes") {
    const auto found = parameters.values().find(condition.name);
    if (found == parameters.values().end()) return false;
    value = to_string(found->second);
  }
  return condition.values.empty() ? value != "0" : std::ranges::count(condition.values, value) > 0;
}

std::optional<Task> task_of_choice(const Parameter& parameter, const ParameterValue& value) {
  const auto found = parameter.tasks.find(to_string(value));
  return found == parameter.tasks.end() ? std::nullopt : std::optional(found->second);
}

void check_task(const Candidate& candidate, Task task) {
  const auto check = [&](std::string_view option, std::string_view value, std::optional<Task> needed) {
    if (!needed || suits(*needed, task)) return;
    throw input_error("{} is for {}, but this is {}.", spell_option(option, value), name_of(*needed),
                      name_of(task));
  };
  check("model", candidate.family->name, candidate.family->only_task);
  for (const auto& [name, value] : candidate.parameters.values()) {
    const Parameter* parameter = candidate.family->parameter(name);
    if (parameter == nullptr)
      throw input_error("\"{}\" is not a parameter of {}.", name, candidate.family->name);
    check(name, to_string(value), task_of_choice(*parameter, value));
  }
}

}  // namespace

void LabelSettings::bind(const ParameterBinder& bind) {
  bind(interval,
       {.name = "interval",
        .help = "the level of the prediction interval, such as 0.9: the share of unseen tools' rows that "
                "should lie between the columns lower and upper. It takes five more fits. 0 is off",
        .maximum = 0.999,
        .needs = {{"task", {"regression", "forecast"}}}});
  bind(censored, {.name = "censored",
                  .help = "how to learn from tools that had not yet failed. With correct or auto, aft uses "
                          "their ages as lower bounds and other models estimate their labels. drop leaves "
                          "them out and failed counts them as failures, which both give biased lives",
                  .choices = {"auto", "correct", "drop", "failed"},
                  .needs = {{"event"}}});
  const std::vector<Condition> in_regression{{"task", {"regression"}}};
  const std::vector<Condition> with_labels{{"task", {"regression", "classification"}}};
  bind(monotone_filter, {.name = "monotone-filter",
                         .help = "keeps a tool's predictions from falling once the model's windows are full, "
                                 "as wear never falls. With auto, it is used if the training labels rise "
                                 "within every tool",
                         .choices = {"auto", "on", "off"},
                         .needs = in_regression,
                         .is_after_version_1 = true});
  bind(planned_cost, {.name = "planned-cost",
                      .help = "the cost of changing a tool before it fails. With the cost of a failure, it "
                              "gives the cheapest alert threshold. That takes five more fits",
                      .needs = with_labels,
                      .is_after_version_1 = true});
  bind(failure_cost, {.name = "failure-cost",
                      .help = "the total cost of a failure in service, including the change of the tool",
                      .needs = with_labels,
                      .is_after_version_1 = true});
  bind(wear_limit, {.name = "wear-limit",
                    .help = "with those costs and a label of wear: the wear at which a tool counts as failed",
                    .needs = {{"failure-cost"}},
                    .is_after_version_1 = true});
}

std::optional<Task> task_implied(const std::string& name, std::string_view value) {
  if (std::ranges::count(parameters_of<ClassSettings>(), name, &Parameter::name) > 0)
    return lower_case(value) == "none" ? std::nullopt : std::optional(Task::classification);
  for (const Family& family : families()) {
    const Parameter* parameter = family.parameter(name);
    if (parameter == nullptr) continue;
    if (const auto parsed = parameter->try_parse(value)) return task_of_choice(*parameter, *parsed);
  }
  return std::nullopt;
}

std::string to_string(const std::vector<Condition>& conditions) {
  std::string text;
  for (const auto& [name, values] : conditions) {
    text += text.empty() ? "" : " and ";
    const std::string first = values.empty() ? "" : values.front();
    text += name == "task" || name == "classes" ? first : spell_option(name, first);
    for (std::size_t i = 1; i < values.size(); ++i) text += " or " + values[i];
    if (name == "classes") text += " classes";
  }
  return text;
}

std::unique_ptr<Learner> Candidate::learner() const {
  std::unique_ptr<Learner> made = family->make();
  made->bind(ParameterBinder::reading(parameters));
  return made;
}

Candidate Candidate::settled(const Problem& problem) const {
  check_task(*this, problem.task);
  if (problem.roles.has_partly_seen_lives() && !family->takes_partly_seen_lives)
    throw input_error("[[entry-age]] and [[failed-after]] need [[model aft]], and this is {}.", family->name);
  Candidate result = *this;
  const auto write = ParameterBinder::writing(result.parameters);

  auto labels = settings<LabelSettings>();
  if (problem.has_censored_rows && labels.censored == CensoredRows::automatic)
    labels.censored = CensoredRows::correct;
  labels.bind(write);

  const std::unique_ptr<Learner> own = learner();
  own->settle(
      {.classes = problem.class_count(),
       .has_censored_lives = labels.censored == CensoredRows::correct && !problem.terms.label.is_logical(),
       .rows = problem.labelled_rows,
       .intercept = problem.terms.intercept,
       .horizon = problem.horizon});
  own->bind(write);

  for (const Parameter& parameter : family->parameters) {
    const auto holds = [&](const Condition& need) { return is_met(need, result.parameters, problem); };
    if (!std::ranges::all_of(parameter.needs, holds)) result.parameters.erase(parameter.name);
  }
  result.settings<ClassSettings>().check(problem.class_names());
  return result;
}

}  // namespace wearcast
