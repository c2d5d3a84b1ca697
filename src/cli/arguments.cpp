#include <algorithm>
#include <boost/program_options/errors.hpp>
#include <boost/program_options/options_description.hpp>
#include <boost/program_options/parsers.hpp>
#include <boost/program_options/value_semantic.hpp>

#include "command.hpp"
#include "console.hpp"

namespace wearcast::cli {
namespace {

namespace po = boost::program_options;

std::vector<std::string> commands_with(const std::string& name) {
  std::vector<std::string> owners;
  for (const Command& command : commands()) {
    if (find_option(command.options(), name) != nullptr || (name == "data" && command.takes_data))
      owners.push_back(command.name);
  }
  return owners;
}

[[noreturn]] void refuse_option(const Command& command, const std::string& typed) {
  std::string name = typed.substr(0, typed.find('='));
  const std::string spelled = name;
  name.erase(0, name.find_first_not_of('-'));
  const std::vector<std::string> owners = commands_with(name);
  std::string hint = owners.empty() || !typed.starts_with("--") || name == "data"
                         ? similar_option(command.options(), "--", name)
                         : fmt::format(" It belongs to {}.", list_names(owners));
  throw input_error("{} has no option {}.{} See \"wearcast {} --help\".", command.name, spelled, hint,
                    command.name);
}

std::vector<po::option> split_words(const Command& command, const std::vector<std::string>& words) {
  po::options_description described;
  for (const Option& option : command.options()) {
    if (option.value.empty()) {
      described.add_options()(option.name.c_str(), "");
    } else {
      described.add_options()(option.name.c_str(), po::value<std::string>());
    }
  }
  try {
    // An abbreviation that works today would break when a later version adds an option.
    const int style = po::command_line_style::default_style & ~po::command_line_style::allow_guessing;
    return po::command_line_parser(words).options(described).style(style).allow_unregistered().run().options;
  } catch (const po::error& error) {
    throw input_error("{}: {}.", command.name, error.what());
  }
}

Arguments from_command_line(const Command& command, const std::vector<std::string>& command_line) {
  const std::vector<Option> options = command.options();
  Arguments arguments{.command_line = command_line};
  for (const po::option& word : split_words(command, {command_line.begin() + 2, command_line.end()})) {
    if (word.unregistered) refuse_option(command, word.original_tokens.front());
    const std::string value = word.value.empty() ? "true" : word.value.front();
    if (const Option* option = find_option(options, word.string_key)) {
      add_option(arguments, options, *option, value.starts_with("--") ? std::nullopt : std::optional(value));
    } else if (command.takes_model && arguments.model_path.empty()) {
      arguments.model_path = value;
    } else if (command.takes_data) {
      arguments.data.push_back(value);
    } else {
      throw input_error("\"{}\" is one argument too many. Usage: wearcast {} {}", value, command.name,
                        command.usage);
    }
  }
  pair_joins_with_keys(arguments);
  return arguments;
}

}  // namespace

Arguments read_arguments(const Communicator& world, const Command& command,
                         const std::vector<std::string>& command_line) {
  Arguments arguments = from_command_line(command, command_line);
  if (const auto path = arguments.text("config")) {
    std::vector<Option> options = command.options();
    if (command.takes_data) options.push_back(data_option());
    const auto is_of_others = [](const std::string& name) { return !commands_with(name).empty(); };
    if (const auto unused = add_config(world, *path, options, is_of_others, arguments); !unused.empty())
      tell(world, fmt::format("{}: {} has no use for {}.", *path, command.name, list_names(unused)));
  }
  const bool lacks_model = command.takes_model && arguments.model_path.empty();
  if (lacks_model || (command.takes_data && arguments.data.empty())) {
    throw input_error("{} is missing. Usage: wearcast {} {}", lacks_model ? "MODEL" : "DATA", command.name,
                      command.usage);
  }
  return arguments;
}

}  // namespace wearcast::cli
