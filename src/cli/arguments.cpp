#include <algorithm>
#include <boost/program_options/errors.hpp>
#include <boost/program_options/options_description.hpp>
#include <boost/program_options/parsers.hpp>
#include <boost/program_options/value_semantic.hpp>

#include "command.hpp"
#include "config.hpp"
#include "console.hpp"
#include "wearcast/io/files.hpp"

namespace wearcast::cli {
namespace {

namespace po = boost::program_options;

const Option* find_option(const std::vector<Option>& options, const std::string& name) {
  const auto found = std::ranges::find(options, name, &Option::name);
  return found == options.end() ? nullptr : &*found;
}

std::vector<std::string> commands_with(const std::string& name) {
  std::vector<std::string> owners;
  for (const Command& command : commands()) {
    if (find_option(command.options(), name) != nullptr || (name == "data" && command.takes_data))
      owners.push_back(command.name);
  }
  return owners;
}

std::string similar_option(const std::vector<Option>& options, const std::string& prefix,
                           const std::string& name) {
  std::vector<std::string> names;
  names.reserve(options.size());
  for (const Option& option : options) names.push_back(option.name);
  std::string hint = suggestion(names, name);
  if (!hint.empty()) hint.insert(hint.find('"') + 1, prefix);
  return hint;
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

/// The option among those given that decides the same thing as `option`, which may be that option itself.
const Option* rival_of(const Option& option, const std::vector<Option>& options, const Arguments& given) {
  const auto rival = std::ranges::find_if(options, [&](const Option& other) {
    const bool same =
        other.name == option.name || (!option.decides.empty() && other.decides == option.decides);
    return same && given.options.contains(other.name);
  });
  return rival == options.end() ? nullptr : &*rival;
}

void add_option(Arguments& arguments, const std::vector<Option>& options, const Option& option,
                const std::optional<std::string>& given) {
  // --missing '' turns the usual spellings of a gap off.
  if (!given || (given->empty() && option.name != "missing"))
    throw input_error("--{} needs a value.", option.name);
  const std::string& value = *given;
  const Option* rival = rival_of(option, options, arguments);
  if (rival != nullptr && rival != &option) {
    throw input_error("--{} and --{} both decide {}. Give one of them.", rival->name, option.name,
                      option.decides);
  }
  if (rival != nullptr && !option.repeats && arguments.text(option.name) != value) {
    throw input_error("--{} is given twice, with different values.", option.name);
  }
  arguments.options[option.name].push_back(value);
  if (option.name == "on") arguments.joins_before_keys.push_back(arguments.all("join").size());
}

/// Gives each --join an --on, so that the two pair up by position wherever the options are written again.
void pair_joins_with_keys(Arguments& arguments) {
  const std::vector<std::string> given = arguments.all("on");
  std::vector<std::string> keys(arguments.all("join").size(), kSharedKeys);
  if (given.empty() || given.size() >= keys.size()) return;
  for (std::size_t i = 0; i < given.size(); ++i) {
    const std::size_t joins = arguments.joins_before_keys[i];
    // Reading the options refuses the rest.
    if (joins == 0 || keys[joins - 1] != kSharedKeys) return;
    keys[joins - 1] = given[i];
  }
  arguments.options["on"] = keys;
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

/// One file can serve several commands, so the options of others go to `unused`.
void add_setting(Arguments& configured, const Command& command, const Setting& setting,
                 std::vector<std::string>& unused) {
  const std::vector<Option> options = command.options();
  const Option* option = find_option(options, setting.name);
  if (find_option(general_options().options, setting.name) != nullptr) {
    throw input_error("\"{}\" works on the command line only.", setting.name);
  }
  if (option != nullptr) {
    add_option(configured, options, *option, option->value.empty() ? switch_value(setting) : setting.value);
  } else if (setting.name == "data" && command.takes_data) {
    if (setting.value.value_or("").empty()) throw input_error("data needs a file or folder.");
    configured.data.push_back(setting.value.value_or(""));
  } else if (commands_with(setting.name).empty()) {
    throw input_error("there is no option \"{}\".{}", setting.name,
                      similar_option(options, "", setting.name));
  } else if (!find_name(unused, setting.name)) {
    unused.push_back(setting.name);
  }
}

void add_config(const Communicator& world, const Command& command, const std::string& path,
                Arguments& arguments) {
  Arguments configured;
  std::vector<std::string> unused;
  constexpr std::uintmax_t kMostBytes = 1 << 20;
  for (const Setting& setting : parse_config(broadcast_file(world, path, kMostBytes), path)) {
    try {
      add_setting(configured, command, setting, unused);
    } catch (const Error& error) {
      throw input_error("{}, line {}: {}", path, setting.line, error.what());
    }
  }
  pair_joins_with_keys(configured);
  const std::vector<Option> options = command.options();
  for (const Option& option : options) {
    if (rival_of(option, options, arguments) != nullptr) configured.options.erase(option.name);
  }
  for (const auto& entry : configured.options) arguments.configured.insert(entry.first);
  arguments.options.merge(configured.options);
  if (arguments.data.empty()) arguments.data = configured.data;
  if (!unused.empty())
    tell(world, fmt::format("{}: {} has no use for {}.", path, command.name, list_names(unused)));
}

}  // namespace

Arguments read_arguments(const Communicator& world, const Command& command,
                         const std::vector<std::string>& command_line) {
  Arguments arguments = from_command_line(command, command_line);
  if (const auto path = arguments.text("config")) add_config(world, command, *path, arguments);
  const bool lacks_model = command.takes_model && arguments.model_path.empty();
  if (lacks_model || (command.takes_data && arguments.data.empty())) {
    throw input_error("{} is missing. Usage: wearcast {} {}", lacks_model ? "MODEL" : "DATA", command.name,
                      command.usage);
  }
  return arguments;
}

}  // namespace wearcast::cli
