#pragma once

// Messages name an option as [[name]], or with a value as [[name value]]. Those are spelled as the users of
// the program, or of a programming language, write them.

#include <string>
#include <string_view>

#include "wearcast/core/format.hpp"

namespace wearcast {

enum class OptionStyle {
  /// `max_depth=4` and `model="gbt"`, with the backquotes. It is the default.
  arguments,
  /// --max-depth 4
  command_line,
};

/// For the whole process, so call it before any work.
void set_option_style(OptionStyle style);

/// A message with its options in the command line's style. Saved models have that, wherever they were fitted.
std::string with_command_line_options(const std::string& text);

/// Takes an option's name, which has hyphens, and its value, which may be empty.
std::string spell_option(std::string_view name, std::string_view value = {});

/// The bare name, as in a list of parameters: max_depth or max-depth.
std::string spell_name(std::string name);

/// Spells each [[option]] in a text that has nothing of the user's in it.
std::string spell_options(std::string_view text);

/// As `fmt::format`, with the options of the format spelled. The arguments stay as they are. An option's
/// value may be a placeholder; for a name that varies, use `spell_option`.
template <class... Args>
std::string message(fmt::format_string<Args...> format, Args&&... args) {
  // fmt 12 deprecates the conversion, and fmt 9 has nothing else.
#if FMT_VERSION >= 100000
  const fmt::string_view text = format.get();
#else
  const fmt::string_view text = format;
#endif
  return fmt::vformat(spell_options({text.data(), text.size()}), fmt::make_format_args(args...));
}

}  // namespace wearcast
