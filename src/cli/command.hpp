#pragma once

#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "wearcast/core/error.hpp"
#include "wearcast/core/names.hpp"
#include "wearcast/core/settings.hpp"
#include "wearcast/parallel/communicator.hpp"

namespace wearcast::cli {

struct Option {
  std::string name;
  /// What the help calls its value. Empty for a switch.
  std::string value;
  std::string help;
  bool repeats = false;
  /// Options that decide the same thing exclude each other.
  std::string decides;
};

/// The option that sets a parameter. Its help ends with `defaults`, or else the parameter's own default.
Option option_of(const Parameter& parameter, const std::string& defaults = "");

struct OptionGroup {
  std::string title;
  std::vector<Option> options;
};

/// The value of --on that stands for the default keys.
inline constexpr const char* kSharedKeys = "*";

/// What a command was given, as typed.
struct Arguments {
  std::vector<std::string> command_line;
  std::string model_path;
  std::vector<std::string> data;
  std::map<std::string, std::vector<std::string>> options;
  /// For each --on, how many times --join came before it.
  std::vector<std::size_t> joins_before_keys;
  /// The options that came from the configuration file.
  std::set<std::string> configured;

  std::optional<std::string> text(const std::string& name) const;
  /// Empty if the option is absent.
  std::string word(const std::string& name) const { return text(name).value_or(""); }
  /// Throws an input error if the option is absent.
  std::string required(const std::string& name) const;
  std::vector<std::string> all(const std::string& name) const;
  /// All the option's values, split at their commas and without repeats.
  std::vector<std::string> list(const std::string& name) const;
  bool is_on(const std::string& name) const { return text(name) == "true"; }
  /// The parameter's option, or else its default.
  ParameterValue value(const Parameter& parameter) const;
  template <class Settings>
  Settings settings() const {
    Parameters values;
    for (const Parameter& parameter : parameters_of<Settings>()) values.set(parameter.name, value(parameter));
    return settings_of<Settings>(values);
  }
  /// The value of a real parameter, if its option is given.
  std::optional<double> number(const Parameter& parameter) const;
  /// The position of the option's word among the parameter's choices, if it is given.
  template <class Enum>
  std::optional<Enum> choice(const Parameter& parameter) const {
    const auto position = find_name(parameter.choices, to_string(value(parameter)));
    return position ? std::optional(static_cast<Enum>(*position)) : std::nullopt;
  }
};

struct Command {
  std::string name;
  std::string summary;
  /// What follows the name in the usage line.
  std::string usage;
  bool takes_model = false;
  bool takes_data = false;
  std::vector<OptionGroup> groups;
  std::vector<std::string> examples;
  void (*run)(const Communicator& world, const Arguments& arguments) = nullptr;

  /// Includes the general options.
  std::vector<Option> options() const;
};

const OptionGroup& general_options();

Command simulate_command();
Command explore_command();
Command train_command();
Command tune_command();
Command predict_command();
Command explain_command();
Command evaluate_command();
Command inspect_command();
Command stream_command();
Command replay_command();
Command parameters_command();
Command bench_command();
Command import_command();
Command extract_command();

std::span<const Command> commands();

/// Collective. Reads the command line, whose second word names the command, and the file that `--config`
/// names.
Arguments read_arguments(const Communicator& world, const Command& command,
                         const std::vector<std::string>& command_line);

}  // namespace wearcast::cli
