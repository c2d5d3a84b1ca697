#include "wearcast/models/registry.hpp"

#include <algorithm>

#include "built_in.hpp"
#include "wearcast/core/error.hpp"
#include "wearcast/core/names.hpp"
#include "wearcast/dataset/classes.hpp"
#include "wearcast/models/candidate.hpp"

namespace wearcast {
namespace {

void check_parameter(const Family& family, const Parameter& parameter) {
  if (family.parameter(parameter.name) != &parameter)
    throw input_error("The model {} has two parameters named \"{}\".", family.name, parameter.name);
  if (!parameter.try_parse(to_string(parameter.default_value)))
    throw input_error("The default of \"{}\" in {} is not {}.", parameter.name, family.name,
                      parameter.allowed());
  for (const Condition& need : parameter.needs) {
    if (need.name != "task" && need.name != "classes" && need.name != "event" &&
        family.parameter(need.name) == nullptr)
      throw input_error("\"{}\" needs \"{}\", which is not a parameter of {}.", parameter.name, need.name,
                        family.name);
  }
}

void check_default_grid(const Family& family) {
  for (const std::string& axis : family.default_grid) {
    const std::size_t equals = axis.find('=');
    const Parameter* parameter =
        equals == std::string::npos ? nullptr : family.parameter(axis.substr(0, equals));
    const auto is_valid = [&](const std::string& value) { return parameter->try_parse(value).has_value(); };
    if (parameter == nullptr || !std::ranges::all_of(split_list(axis.substr(equals + 1)), is_valid))
      throw input_error("The default grid of {} takes a parameter and its values, unlike \"{}\".",
                        family.name, axis);
  }
}

/// `tune` scores each value of the parameter by the rounds in the traits.
void check_rounds(const Family& family) {
  if (family.rounds_parameter.empty()) return;
  const Parameter* parameter = family.parameter(family.rounds_parameter);
  const ParameterValue rounds = static_cast<std::int64_t>(family.make()->traits().rounds);
  if (parameter == nullptr || parameter->default_value != rounds)
    throw input_error("The rounds_parameter of {} must name the whole number that its traits give as rounds.",
                      family.name);
}

Family with_parameters(Family family) {
  if (!family.make) throw input_error("The family {} has no function to make its learner.", family.name);
  family.parameters.clear();
  const auto list = ParameterBinder::listing(family.parameters);
  family.make()->bind(list);
  if (family.only_task.value_or(Task::classification) == Task::classification) ClassSettings().bind(list);
  LabelSettings().bind(list);
  // Without a label, the signals must stay features of their own.
  if (!has_no_label(family.only_task)) FeatureSettings().bind(list);
  family.saves_progress |= !family.rounds_parameter.empty();
  for (const Parameter& parameter : family.parameters) check_parameter(family, parameter);
  check_default_grid(family);
  check_rounds(family);
  return family;
}

/// Candidates point to its entries, and a deque never moves those.
std::deque<Family>& registered_families() {
  static std::deque<Family> all = [] {
    std::deque<Family> built_in;
    for (const auto make : {linear_family, glm_family, logistic_family, tree_family, forest_family,
                            extra_trees_family, boosting_family, aft_family, kernel_family, blend_family})
      built_in.push_back(with_parameters(make()));
    for (const auto& group : {network_families(false), forecaster_families(), network_families(true)})
      std::ranges::transform(group, std::back_inserter(built_in), with_parameters);
    built_in.push_back(with_parameters(default_detector_family()));
    for (const auto& group : {forecaster_families(), network_families(true)}) {
      for (const Family& forecaster : group) built_in.push_back(with_parameters(detector_of(forecaster)));
    }
    return built_in;
  }();
  return all;
}

std::vector<std::string> family_names(std::optional<Task> task) {
  std::vector<std::string> names;
  for (const Family& family : families()) {
    if (family.is_among(task)) names.push_back(family.name);
  }
  return names;
}

}  // namespace

const Parameter* Family::parameter(std::string_view wanted) const {
  const auto found = std::ranges::find(parameters, wanted, &Parameter::name);
  return found == parameters.end() ? nullptr : &*found;
}

const Family& register_family(Family family) {
  // The name becomes that of a file, and stands before a dot in a grid.
  if (family.name.empty() ||
      family.name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-") != std::string::npos)
    throw input_error("A model's name takes small letters, digits and hyphens, unlike \"{}\".", family.name);
  if (find_name(family_names(family.only_task), family.name))
    throw input_error("There is a model {} already.", family.name);
  return registered_families().emplace_back(with_parameters(std::move(family)));
}

const std::deque<Family>& families() { return registered_families(); }

const Family& family_named(std::string_view name, std::optional<Task> task) {
  for (const Family& family : families()) {
    if (family.is_among(task) && same_name(family.name, name)) return family;
  }
  const std::string names = list_names(family_names(task));
  if (has_no_label(task))
    throw input_error("There is no model \"{}\" for {}. Those are {}.", name, plural_of(task), names);
  for (const Task other : {Task::forecast, Task::anomaly}) {
    if (find_name(family_names(other), name))
      throw input_error("[[model {}]] needs [[task {}]].", name, name_of(other));
  }
  throw input_error("There is no model \"{}\".{} The models are {}.", name,
                    suggestion(family_names(task), name), names);
}

}  // namespace wearcast
