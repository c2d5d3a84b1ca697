// Options as the program and the Python package share them: each is declared once, with its help.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "wearcast/api/context.hpp"
#include "wearcast/core/error.hpp"
#include "wearcast/core/names.hpp"
#include "wearcast/core/settings.hpp"

namespace wearcast::frontend {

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

inline std::vector<OptionGroup> joined(std::vector<OptionGroup> first,
                                       const std::vector<OptionGroup>& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

/// The value of --on that stands for the default keys.
inline constexpr const char* kSharedKeys = "*";

/// What a command or a function was given, as text.
struct Arguments {
  /// The program and the command, and for the program all that follows.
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

/// How a configuration file names the data.
inline Option data_option() { return {"data", "DATA", "a file or folder", true}; }

/// Logs a sentence on rank 0.
inline void tell(const Context& context, const std::string& text) {
  if (context.log && context.comm.is_root()) context.log(text);
}

/// Null if there is none.
const Option* find_option(const std::vector<Option>& options, const std::string& name);

/// A sentence that suggests the option with a similar name, after `prefix`, or nothing.
std::string similar_option(const std::vector<Option>& options, const std::string& prefix,
                           const std::string& name);

/// `option` is one of `options`. Throws an input error if it has no value, or contradicts an earlier one.
void add_option(Arguments& arguments, const std::vector<Option>& options, const Option& option,
                const std::optional<std::string>& given);

/// Call it after the last `add_option`.
void pair_joins_with_keys(Arguments& arguments);

/// Collective. Adds the settings of a configuration file that `arguments` do not override. One file can serve
/// several commands, so it returns the names that are not among `options`, and for which `is_of_others`
/// holds.
std::vector<std::string> add_config(const Communicator& comm, const std::string& path,
                                    const std::vector<Option>& options,
                                    const std::function<bool(const std::string&)>& is_of_others,
                                    Arguments& arguments);

}  // namespace wearcast::frontend
