#include "options/model.hpp"

#include <algorithm>

#include "console.hpp"
#include "wearcast/core/error.hpp"
#include "wearcast/core/names.hpp"
#include "wearcast/metrics/metrics.hpp"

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

/// Its help ends like "[tree: 8; forest, gbt: 12]". Families that mean different things by it each have a
/// say.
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

FixedParameters fixed_parameters(const Communicator& world, const Arguments& arguments,
                                 std::span<const Family* const> chosen) {
  // Checked here too, since a model with nothing random would not read it.
  arguments.value(seed_parameter());
  FixedParameters fixed;
  for (const Option& option : parameter_options().options) {
    const auto text = arguments.text(option.name);
    if (!text) continue;
    if (overrides(arguments, "model", option.name) && !is_used(chosen, option.name)) {
      tell(world, fmt::format("The configuration's {} is skipped, as no chosen model has it.", option.name));
    } else {
      fixed[option.name] = *text;
    }
  }
  return fixed;
}

TaskChoice choose_task(const Arguments& arguments, std::span<const Family* const> named,
                       const FixedParameters& fixed, std::span<const std::string> axes) {
  TaskChoice choice{.positive = arguments.text("positive").value_or("")};
  const auto ask = [&](const std::string& reason, std::optional<Task> task) {
    if (!task) return;
    if (choice.task && choice.task != task)
      throw input_error("{} is for {}, but {} is for {}.", choice.reason, name_of(*choice.task), reason,
                        name_of(*task));
    if (!choice.task) choice.reason = reason;
    choice.task = task;
  };
  const Parameter task{
      .name = "task", .default_value = "auto", .choices = {"auto", "regression", "classification"}};
  if (const std::string word = std::get<std::string>(arguments.value(task)); word != "auto")
    ask("--task " + word, word == "regression" ? Task::regression : Task::classification);
  for (const Family* family : named) ask("--model " + family->name, family->only_task);
  if (const auto metric = arguments.text("metric")) ask("--metric " + *metric, metric_named(*metric).task);
  for (const auto& [name, value] : fixed) ask(fmt::format("--{} {}", name, value), task_implied(name, value));
  for (const std::string& text : axes) {
    const GridAxis axis = parse_axis(text);
    for (const std::string& value : axis.values) ask("--grid " + text, task_implied(axis.name, value));
  }
  if (!choice.task && named.size() == 1) ask("--model " + named[0]->name, named[0]->usual_task);
  choice.binomial = named.size() == 1 && make_candidate(*named[0], fixed).traits().takes_classes_as_numbers;
  if (!choice.positive.empty() && !choice.binomial) ask("--positive", Task::classification);
  return choice;
}

std::vector<std::string> insisted_on(const Arguments& arguments, const FixedParameters& fixed,
                                     std::span<const std::string> axes) {
  std::vector<std::string> names;
  for (const auto& entry : fixed) names.push_back(entry.first);
  const auto is_configured = [&](const std::string& name) { return arguments.configured.contains(name); };
  if (!std::ranges::all_of(names, is_configured)) std::erase_if(names, is_configured);
  for (const std::string& text : axes) names.push_back(parse_axis(text).name);
  return names;
}

}  // namespace wearcast::cli
