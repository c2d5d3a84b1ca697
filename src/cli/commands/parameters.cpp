#include "wearcast/core/format.hpp"

#include <algorithm>

#include "command.hpp"
#include "console.hpp"
#include "wearcast/core/names.hpp"
#include "wearcast/dataset/classes.hpp"
#include "wearcast/models/candidate.hpp"

namespace wearcast::cli {
namespace {

std::string table_of(const std::vector<Parameter>& parameters) {
  std::string text = "| Parameter | Default | Takes | Meaning |\n|---|---|---|---|\n";
  for (const Parameter& parameter : parameters) {
    std::string meaning = parameter.help + '.';
    if (!parameter.needs.empty()) meaning += " Only with " + to_string(parameter.needs) + '.';
    meaning[0] = static_cast<char>(std::toupper(meaning[0]));
    text += fmt::format("| `--{}` | {} | {} | {} |\n", parameter.name, to_string(parameter.default_value),
                        parameter.allowed(), meaning);
  }
  return text;
}

/// `earlier` has the headings and parameters so far, so that no table is repeated.
std::string section_of(const Family& family,
                       std::vector<std::pair<std::string, std::vector<Parameter>>>& earlier) {
  std::vector<Parameter> own = family.parameters;
  for (const auto* shared :
       {&parameters_of<ClassSettings>(), &parameters_of<LabelSettings>(), &parameters_of<FeatureSettings>()})
    std::erase_if(own, [&](const Parameter& parameter) {
      return std::ranges::count(*shared, parameter.name, &Parameter::name) > 0;
    });
  const std::string heading =
      family.name +
      (has_no_label(family.only_task) ? fmt::format(" for {}", plural_of(family.only_task)) : "");
  std::string text = fmt::format("\n## {}\n\nThis is {}.", heading, family.summary);
  for (const std::string& axis : family.default_grid)
    text += (&axis == family.default_grid.data() ? " Its default grid is `" : " by `") + axis + '`';
  if (!family.default_grid.empty()) text += '.';

  const auto same =
      std::ranges::find(earlier, table_of(own), [](const auto& other) { return table_of(other.second); });
  if (same != earlier.end()) return fmt::format("{} Its parameters are those of {}.\n", text, same->first);
  earlier.emplace_back(heading, own);
  return text + (own.empty() ? "\n" : "\n\n" + table_of(own));
}

void print_parameters(const Communicator& world, const Arguments& /*arguments*/) {
  std::string text =
      "# Parameters\n\n`wearcast parameters` writes this page from the declarations in the code. Each "
      "parameter is an option of\n"
      "`train` and `tune`, a key of a configuration file and a name for `--grid`.\n";
  std::vector<std::string> classifiers;
  std::vector<std::pair<std::string, std::vector<Parameter>>> known_tables;
  for (const Family& family : families()) {
    if (family.only_task.value_or(Task::classification) == Task::classification)
      classifiers.push_back(family.name);
    if (family.only_task != Task::anomaly || family.name == kDefaultDetector)
      text += section_of(family, known_tables);
  }
  text += "\nA forecaster that is used for anomalies has these beside its own.\n";
  text += fmt::format("\n## Classes\n\nFor {}.\n\n{}", list_names(classifiers),
                      table_of(parameters_of<ClassSettings>()));
  text += "\n## Labels\n\nFor all models.\n\n" + table_of(parameters_of<LabelSettings>());
  print(world, text + "\n## Features\n\nFor all models but those for forecasts and anomalies.\n\n" +
                   table_of(parameters_of<FeatureSettings>()));
}

}  // namespace

Command parameters_command() {
  return {.name = "parameters",
          .summary = "List every model's parameters, as Markdown",
          .examples = {"wearcast parameters > parameters.md"},
          .run = print_parameters};
}

}  // namespace wearcast::cli
