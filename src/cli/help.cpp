#include "help.hpp"

#include <sstream>

#include "console.hpp"

namespace wearcast::cli {
namespace {

std::string option_lines(const Option& option) {
  constexpr std::size_t kIndent = 34;
  constexpr std::size_t kWidth = 100;
  std::string text;
  std::string line = fmt::format("  --{} {}", option.name, option.value);
  line.resize(std::max(line.size() + 1, kIndent), ' ');
  std::istringstream words(option.help);
  for (std::string word; words >> word; line += ' ' + word) {
    if (line.size() + word.size() < kWidth) continue;
    text += line + '\n';
    line.assign(kIndent, ' ');
  }
  return text + line + '\n';
}

}  // namespace

std::string program_help() {
  std::vector<std::vector<std::string>> rows;
  for (const Command& command : commands()) rows.push_back({"  " + command.name, command.summary});
  return fmt::format(R"(wearcast predicts the wear and remaining life of CNC tools from sensor tables.

Usage: [mpirun -n N] wearcast COMMAND [ARGUMENTS]
       wearcast COMMAND --help
       wearcast --version

Commands:
{}
Examples:
  wearcast simulate --out fleet
  mpirun -n 4 wearcast tune fleet --formula 'rul ~ . + time - beta - usurage - failed' --out study
  wearcast predict study/model.json fleet/machine1.h5 --out life.csv

Exit status: {}
)",
                     text_table(rows, "ll"), kExitStatuses);
}

std::string command_help(const Command& command) {
  std::string text =
      fmt::format("Usage: wearcast {} {}\n\n{}.\n", command.name, command.usage, command.summary);
  if (command.takes_model) text += "MODEL is a model file, or the folder of a run.\n";
  if (command.takes_data) text += "DATA is CSV, HDF5 or LIBSVM files, or folders of them, joined in order.\n";
  std::vector<OptionGroup> groups = command.groups;
  groups.push_back(general_options());
  for (const OptionGroup& group : groups) {
    text += fmt::format("\n{}:\n", group.title);
    for (const Option& option : group.options) text += option_lines(option);
  }
  text += "\nExamples:\n";
  for (const std::string& example : command.examples) text += fmt::format("  {}\n", example);
  return text;
}

}  // namespace wearcast::cli
