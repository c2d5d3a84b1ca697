#include "wearcast/core/message.hpp"

#include <algorithm>

namespace wearcast {
namespace {

OptionSpelling& option_spelling() {
  static OptionSpelling spelling = [](std::string_view name, std::string_view value) {
    std::string text(name);
    std::ranges::replace(text, '-', '_');
    return value.empty() ? text : fmt::format("{} = {}", text, value);
  };
  return spelling;
}

}  // namespace

void set_option_spelling(OptionSpelling spelling) { option_spelling() = std::move(spelling); }

std::string spell_option(std::string_view name, std::string_view value) {
  return option_spelling()(name, value);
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
