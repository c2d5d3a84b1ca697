#include "wearcast/frontend/model_options.hpp"

#include <algorithm>

#include "wearcast/frontend/problem_options.hpp"
#include "wearcast/selection/grid.hpp"

namespace wearcast::frontend {
namespace {

using Owners = std::vector<const Family*>;

/// The families that have a parameter, gathered by `key_of` their declarations.
template <class KeyOf>
std::vector<std::pair<std::string, Owners>> owners_by(const std::string& name, KeyOf key_of) {
  std::vector<std::pair<std::string, Owners>> groups;
  for (const Family& family : families()) {
    const Parameter* parameter = family.parameter(name);
    if (parameter == nullptr) continue;
    const std::string key = key_of(*parameter);
    auto group = std::ranges::find(groups, key, [](const auto& entry) { return entry.first; });
    if (group == groups.end()) group = groups.insert(group, {key, {}});
    group->second.push_back(&family);
  }
  return groups;
}

/// A forecaster or a detector is not named beside the family whose name it has.
std::string names_of(const Owners& owners) {
  std::vector<std::string> names;
  for (const Family* family : owners) {
    if (!find_name(names, family->name)) names.push_back(family->name);
  }
  const std::optional<Task> task = owners.front()->only_task;
  return list_names(names, names.size()) +
         (has_no_label(task) ? fmt::format(" for {}", plural_of(task)) : "");
}

/// The option for a parameter that several families may have. Its help ends like "[tree: 8; gbt: 12]".
Option shared_option(const Parameter& first) {
  const auto values =
      owners_by(first.name, [](const Parameter& own) { return to_string(own.default_value); });
  std::string defaults;
  for (const auto& [value, owners] : values) {
    const bool is_of_all = values.size() == 1 && std::ranges::all_of(families(), [&](const Family& family) {
                             return has_no_label(family.only_task) || family.parameter(first.name) != nullptr;
                           });
    defaults += (defaults.empty() ? "" : "; ") + (is_of_all ? "" : names_of(owners) + ": ") + value;
  }
  Option option = option_of(first, defaults);
  const auto meanings = owners_by(first.name, [](const Parameter& own) { return own.help + own.allowed(); });
  if (meanings.size() == 1) return option;
  option.help.clear();
  for (const auto& [meaning, owners] : meanings)
    option.help += names_of(owners) + ": " + option_of(*owners.front()->parameter(first.name)).help + ". ";
  return option;
}

}  // namespace

OptionGroup parameter_options() {
  OptionGroup group{"Parameters, with the models that have them and their defaults"};
  for (const Family& family : families()) {
    for (const Parameter& parameter : family.parameters) {
      if (std::ranges::find(group.options, parameter.name, &Option::name) != group.options.end()) continue;
      group.options.push_back(shared_option(parameter));
    }
  }
  return group;
}

std::string family_summaries() {
  std::vector<std::string> summaries;
  std::vector<std::string> forecasters;
  for (const Family& family : families()) {
    if (family.only_task == Task::forecast) {
      forecasters.push_back(family.name);
    } else if (family.only_task != Task::anomaly) {
      summaries.push_back(fmt::format("{} ({})", family.name, family.summary));
    }
  }
  return fmt::format("{}. For forecasts: {}. For anomalies: any of those, or by default {}",
                     list_names(summaries, summaries.size()), list_names(forecasters), kDefaultDetector);
}

bool overrides(const Arguments& arguments, const std::string& option, const std::string& configured) {
  return arguments.options.contains(option) && !arguments.configured.contains(option) &&
         arguments.configured.contains(configured);
}

std::vector<const Family*> named_families(const Arguments& arguments) {
  std::vector<const Family*> named;
  for (const std::string& name : arguments.list("model"))
    named.push_back(&family_named(name, problem_wanted(arguments).known_task()));
  return named;
}

ParameterValues parameters_wanted(const Context& context, const Arguments& arguments) {
  const std::vector<const Family*> named = named_families(arguments);
  ParameterValues parameters;
  for (const Option& option : parameter_options().options) {
    const auto text = arguments.text(option.name);
    if (!text) continue;
    if (overrides(arguments, "model", option.name) && !is_used(named, option.name)) {
      tell(context,
           fmt::format("The configuration's {} is ignored, as none of the chosen models has that parameter.",
                       option.name));
    } else {
      parameters[option.name] = *text;
    }
  }
  return parameters;
}

std::set<std::string> may_be_unused(const Arguments& arguments, const ParameterValues& parameters) {
  const auto is_configured = [&](const auto& entry) { return arguments.configured.contains(entry.first); };
  return std::ranges::all_of(parameters, is_configured) ? std::set<std::string>() : arguments.configured;
}

}  // namespace wearcast::frontend
