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

void print_parameters(const Communicator& world, const Arguments& /*arguments*/) {
  std::string text =
      "# Parameters\n\n`wearcast parameters` writes this page from the declarations in the code. Each "
      "parameter is an option of\n"
      "`train` and `tune`, a key of a configuration file and a name for `--grid`.\n";
  std::vector<std::string> classifiers;
  for (const Family& family : families()) {
    std::vector<Parameter> own = family.parameters;
    for (const auto* shared : {&parameters_of<ClassSettings>(), &parameters_of<LabelSettings>(),
                               &parameters_of<FeatureSettings>()})
      std::erase_if(own, [&](const Parameter& parameter) {
        return std::ranges::count(*shared, parameter.name, &Parameter::name) > 0;
      });
    if (family.only_task != Task::regression) classifiers.push_back(family.name);
    text += fmt::format("\n## {}\n\nThis is {}. Its default grid is", family.name, family.summary);
    for (const std::string& axis : family.default_grid)
      text += (&axis == family.default_grid.data() ? " `" : " by `") + axis + '`';
    text += ".\n\n" + table_of(own);
  }
  text += fmt::format("\n## Classes\n\nFor {}.\n\n{}", list_names(classifiers),
                      table_of(parameters_of<ClassSettings>()));
  text += "\n## Labels\n\nFor all models.\n\n" + table_of(parameters_of<LabelSettings>());
  print(world, text + "\n## Features\n\nFor all models.\n\n" + table_of(parameters_of<FeatureSettings>()));
}

}  // namespace

Command parameters_command() {
  return {.name = "parameters",
          .summary = "List every model's parameters, as Markdown",
          .examples = {"wearcast parameters > parameters.md"},
          .run = print_parameters};
}

}  // namespace wearcast::cli
