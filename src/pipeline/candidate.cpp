// How a candidate's parameters and a problem bear on each other.
#include <algorithm>

#include "linear/glm.hpp"
#include "trees/learners.hpp"
#include "wearcast/core/error.hpp"
#include "wearcast/core/names.hpp"
#include "wearcast/dataset/classes.hpp"
#include "wearcast/pipeline/family.hpp"

namespace wearcast {
namespace {

bool holds(const Condition& condition, const Parameters& parameters, const Problem& problem) {
  if (condition.name == "event") return problem.has_events();
  std::string value =
      condition.name == "task" ? name_of(problem.task) : std::to_string(problem.class_count());
  if (condition.name != "task" && condition.name != "classes") {
    if (!parameters.has(condition.name)) return false;
    value = to_string(parameters.at(condition.name));
  }
  return condition.values.empty() ? value != "0" : std::ranges::count(condition.values, value) > 0;
}

void check_task(const Candidate& candidate, const Problem& problem) {
  const Family& family = *candidate.family;
  const Parameters& parameters = candidate.parameters;
  const auto check = [&](const std::string& subject, std::optional<Task> needed) {
    if (needed.value_or(problem.task) == problem.task) return;
    throw input_error("{} is for {}, but this is {}.", subject, name_of(needed.value_or(problem.task)),
                      name_of(problem.task));
  };
  check("--model " + family.name, family.only_task);
  for (const char* name : {"loss", "impurity", "family"}) {
    if (parameters.has(name))
      check(fmt::format("--{} {}", name, parameters.text(name)), task_implied(name, parameters.text(name)));
  }
  if (parameters.is("family", "binomial") && problem.class_count() > 2) {
    throw input_error(
        "The binomial family takes two classes, and the label has {}. Use --model logistic, with --family "
        "multinomial.",
        problem.class_count());
  }
}

}  // namespace

std::optional<Task> task_implied(const std::string& name, std::string_view value) {
  const std::string word = lower_case(value);
  if (word == "auto" || word == "none" || word == "binomial") return std::nullopt;
  if (name == "loss" || name == "impurity" || name == "family") {
    const bool classifies =
        word == "logistic" || word == "gini" || word == "entropy" || word == "multinomial";
    return classifies ? Task::classification : Task::regression;
  }
  const bool is_of_classes = std::ranges::count(class_parameters(), name, &Parameter::name) > 0;
  return is_of_classes ? std::optional(Task::classification) : std::nullopt;
}

std::string to_string(const std::vector<Condition>& conditions) {
  std::string text;
  for (const auto& [name, values] : conditions) {
    text += text.empty() ? "" : " and ";
    if (name == "task" || name == "classes") {
      text += values.front() + (name == "classes" ? " classes" : "");
      continue;
    }
    text += "--" + name;
    for (std::size_t i = 0; i < values.size(); ++i) text += (i == 0 ? " " : " or ") + values[i];
  }
  return text;
}

std::size_t Candidate::trees() const {
  if (family->parameter("num-trees") != nullptr)
    return static_cast<std::size_t>(parameters.integer("num-trees"));
  return family->encoding == Encoding::categories ? 1 : 0;
}

Candidate Candidate::settled(const Problem& problem) const {
  Parameters values = parameters;
  const bool has_classes = problem.task == Task::classification;
  const auto decide = [&](const char* name, const char* value) {
    if (values.is(name, "auto")) values.set(name, value);
  };
  if (problem.has_censored_rows) decide("censored", "correct");
  const bool learns_lives = values.is("censored", "correct") && !problem.terms.label.is_logical();
  decide("loss", has_classes ? "logistic" : learns_lives ? "aft" : "squared");
  settle_leaf_size(values, problem.labelled_rows);
  decide("impurity", has_classes ? "gini" : "variance");
  decide("feature-subset-strategy", family->name == "gbt" ? "all" : has_classes ? "sqrt" : "onethird");
  if (has_classes)
    decide("family", problem.class_count() > 2 && family->name == "logistic" ? "multinomial" : "binomial");
  if (values.has("link")) settle_link(values);
  if (values.has("fit-intercept") && !problem.terms.intercept) values.set("fit-intercept", "false");
  for (const Parameter& parameter : family->parameters) {
    const auto is_met = [&](const Condition& condition) { return holds(condition, values, problem); };
    if (!std::ranges::all_of(parameter.needs, is_met)) values.erase(parameter.name);
  }
  check_class_parameters(values, problem.class_names());
  Candidate result{family, std::move(values)};
  check_task(result, problem);
  return result;
}

LabelRange Candidate::label_range() const {
  if (models_lives()) return {.least = 0, .reason = "aft models a time, which cannot be negative"};
  return parameters.has("link") ? glm_label_range(parameters) : LabelRange();
}

}  // namespace wearcast
