#include "output/next_steps.hpp"

#include <algorithm>
#include <filesystem>

#include "output/provenance.hpp"
#include "wearcast/frontend/config.hpp"
#include "wearcast/frontend/suggestion.hpp"

namespace wearcast::cli {
namespace {

/// A detector has nothing to tune.
std::string advised_command(std::span<const Advice> advice) {
  const auto is_detector = [](const Advice& item) {
    return std::ranges::count(item.settings, NamedValues::value_type("task", name_of(Task::anomaly))) > 0;
  };
  return std::ranges::any_of(advice, is_detector) ? "train" : "tune";
}

/// The command's name, the data and the options. `gap` comes before each option.
std::string spell_command(const std::string& name, const Arguments& arguments, const NamedValues& settings,
                          std::string_view gap = " ") {
  const std::vector<Option> options = std::ranges::find(commands(), name, &Command::name)->options();
  std::string text = name;
  for (const std::string& path : arguments.data)
    text += ' ' + shell_word(path.starts_with('-') ? "./" + path : path);
  for (const auto& [option, value] : settings) {
    const Option* declared = find_option(options, option);
    if (declared == nullptr || !declared->value.empty()) {
      text += fmt::format("{}--{}{}{}", gap, option, value.starts_with('-') ? '=' : ' ', shell_word(value));
    } else if (value == "true") {
      text += fmt::format("{}--{}", gap, option);
    }
  }
  return text;
}

/// A line that starts with `program` for each formula to choose from.
std::string commands_to_explore_again(const std::string& program, const Arguments& arguments,
                                      std::span<const Advice> advice, const NamedValues& output) {
  NamedValues given;
  for (const auto& [name, values] : arguments.options) {
    if (name == "formula" || name == "out" || name == "force" || name == "config") continue;
    for (const std::string& value : values) given.emplace_back(name, value);
  }
  std::vector<std::string> formulas = advice.back().formulas;
  if (formulas.empty()) formulas.emplace_back("LABEL ~ .");
  std::string lines;
  for (const std::string& formula : formulas) {
    NamedValues settings = given;
    settings.emplace_back("formula", formula);
    settings.insert(settings.end(), output.begin(), output.end());
    lines += fmt::format("{} {}\n", program, spell_command("explore", arguments, settings));
  }
  return lines;
}

}  // namespace

std::string next_steps_on_page(const Arguments& arguments, std::span<const Advice> advice) {
  if (!advises_study(advice)) {
    return "# Run one of these in the folder where you ran explore:\n" +
           commands_to_explore_again("wearcast", arguments, advice, {{"out", "second-look"}});
  }
  const std::string command = advised_command(advice);
  return fmt::format(
      "# In the folder where you ran explore. mpirun uses all cores, and the results are the same without "
      "it:\n"
      "mpirun wearcast {}\n\n"
      "# Or the same study, in the folder that holds this page:\n"
      "mpirun wearcast {} --config suggested.ini\n",
      spell_command(command, arguments, suggested_settings(arguments, advice), " \\\n    "), command);
}

std::string next_steps_in_terminal(const Arguments& arguments, std::span<const Advice> advice) {
  // As it was typed, since the program may not be on the PATH.
  const std::string program = shell_word(arguments.command_line.front());
  const std::filesystem::path out = arguments.required("out");
  const std::string figures = fmt::format("The figures are in {}.", (out / "report.html").string());
  if (!advises_study(advice)) {
    return fmt::format("{} What do you want to predict? Run one of these:\n\n{}", figures,
                       commands_to_explore_again("  " + program, arguments, advice,
                                                 {{"out", out.string()}, {"force", "true"}}));
  }
  return fmt::format("{} To run the advised study on all cores:\n\n  mpirun {} {} --config {}\n", figures,
                     program, advised_command(advice), shell_word((out / "suggested.ini").string()));
}

std::string suggested_file(const Arguments& arguments, std::span<const Advice> advice) {
  std::string text = advises_study(advice)
                         ? fmt::format(
                               "# The study that wearcast explore advises. To run it on all cores:\n#\n"
                               "#   mpirun wearcast {} --config PATH/TO/suggested.ini\n\n",
                               advised_command(advice))
                         : "# wearcast explore advises no study until you choose what to predict. See the "
                           "end of this file.\n\n";
  std::error_code error;
  const std::filesystem::path back =
      std::filesystem::relative(".", std::filesystem::absolute(arguments.required("out")), error);
  if (!error && !back.empty())
    text += "# The paths below are relative to this folder, which is itself relative to this file.\n" +
            config_line(kInputFolder, back.string());
  return text + suggested_config(arguments, advice, true);
}

}  // namespace wearcast::cli
