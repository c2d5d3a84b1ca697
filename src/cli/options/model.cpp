#include "options/model.hpp"

#include <algorithm>

#include "console.hpp"
#include "wearcast/selection/grid.hpp"

namespace wearcast::cli {
namespace {

/// The families that have a parameter, gathered by `key_of` their declarations.
template <class KeyOf>
std::vector<std::pair<std::string, std::vector<std::string>>> owners_by(const std::string& name,
                                                                        KeyOf key_of) {
  std::vector<std::pair<std::string, std::vector<std::string>>> groups;
  for (const Family& family : families()) {
    const Parameter* parameter = family.parameter(name);
    if (parameter == nullptr) continue;
    const std::string key = key_of(*parameter);
    if (groups.empty() || groups.back().first != key) groups.push_back({key, {}});
    groups.back().second.push_back(family.name);
  }
  return groups;
}

/// The option for a parameter that several families may have. Its help ends like "[tree: 8; gbt: 12]".
Option shared_option(const Parameter& first) {
  std::string defaults;
  for (const auto& [value, owners] :
       owners_by(first.name, [](const Parameter& own) { return to_string(own.default_value); }))
    defaults += (defaults.empty() ? "" : "; ") +
                (owners.size() == families().size() ? "" : list_names(owners) + ": ") + value;
  Option option = option_of(first, defaults);
  const auto meanings = owners_by(first.name, [](const Parameter& own) { return own.help + own.allowed(); });
  if (meanings.size() == 1) return option;
  option.help.clear();
  for (const auto& [meaning, owners] : meanings)
    option.help +=
        list_names(owners) + ": " + option_of(*family_named(owners[0]).parameter(first.name)).help + ". ";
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
  for (const Family& family : families())
    summaries.push_back(fmt::format("{} ({})", family.name, family.summary));
  return list_names(summaries);
}

bool overrides(const Arguments& arguments, const std::string& option, const std::string& configured) {
  return arguments.options.contains(option) && !arguments.configured.contains(option) &&
         arguments.configured.contains(configured);
}

std::vector<const Family*> named_families(const Arguments& arguments) {
  std::vector<const Family*> named;
  for (const std::string& name : arguments.list("model")) named.push_back(&family_named(name));
  return named;
}

ParameterValues parameters_wanted(const Communicator& world, const Arguments& arguments) {
  const std::vector<const Family*> named = named_families(arguments);
  ParameterValues parameters;
  for (const Option& option : parameter_options().options) {
    const auto text = arguments.text(option.name);
    if (!text) continue;
    if (overrides(arguments, "model", option.name) && !is_used(named, option.name)) {
      tell(world, fmt::format("The configuration's {} is skipped, as no chosen model has it.", option.name));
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

}  // namespace wearcast::cli
