#include "wearcast/core/message.hpp"

#include <algorithm>
#include <charconv>
#include <memory>

namespace wearcast {
namespace {

OptionStyle option_style = OptionStyle::arguments;

std::string on_command_line(std::string_view name, std::string_view value) {
  // A negative number on its own would look like another option.
  return fmt::format("--{}{}{}", name, value.empty() ? "" : value.starts_with('-') ? "=" : " ", value);
}

}  // namespace

void set_option_style(OptionStyle style) { option_style = style; }

std::string spell_name(std::string name) {
  if (option_style == OptionStyle::arguments) std::ranges::replace(name, '-', '_');
  return name;
}

std::string spell_option(std::string_view name, std::string_view value) {
  if (option_style == OptionStyle::command_line) return on_command_line(name, value);
  const std::string keyword = spell_name(std::string(name));
  if (value.empty()) return fmt::format("`{}`", keyword);
  double number = 0;
  const bool is_number =
      std::from_chars(value.data(), std::to_address(value.end()), number).ptr == std::to_address(value.end());
  return fmt::format("`{0}={1}{2}{1}`", keyword, is_number ? "" : "\"", value);
}

std::string with_command_line_options(const std::string& text) {
  if (option_style == OptionStyle::command_line) return text;
  std::string result;
  std::size_t done = 0;
  // A formula has backquotes only around names that no option could have.
  for (std::size_t open = text.find('`'), close = 0; open != std::string::npos;
       open = text.find('`', close + 1)) {
    close = text.find('`', open + 1);
    if (close == std::string::npos) break;
    const std::size_t end = text.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_", open + 1);
    if ((end != close && text[end] != '=') || text[open + 1] < 'a') continue;
    std::string name = text.substr(open + 1, end - open - 1);
    std::ranges::replace(name, '_', '-');
    const std::size_t quotes = end != close && text[end + 1] == '"' ? 1 : 0;
    const std::string value = end == close ? "" : text.substr(end + 1 + quotes, close - end - 1 - 2 * quotes);
    result += text.substr(done, open - done) + on_command_line(name, value);
    done = close + 1;
  }
  return result + text.substr(done);
}

std::string spell_options(std::string_view text) {
  std::string spelled;
  for (std::size_t start = 0; (start = text.find("[[")) != std::string_view::npos;) {
    const std::size_t end = text.find("]]", start);
    if (end == std::string_view::npos) break;
    const std::string_view option = text.substr(start + 2, end - start - 2);
    const std::size_t space = option.find(' ');
    spelled += text.substr(0, start);
    spelled += spell_option(option.substr(0, space), space < option.size() ? option.substr(space + 1) : "");
    text.remove_prefix(end + 2);
  }
  return spelled += text;
}

}  // namespace wearcast
