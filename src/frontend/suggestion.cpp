#include "wearcast/frontend/suggestion.hpp"

#include <algorithm>
#include <sstream>

#include "wearcast/frontend/config.hpp"
#include "wearcast/frontend/input_options.hpp"

namespace wearcast::frontend {
namespace {

/// Wraps the text. Every line starts with `prefix`, whatever line breaks a user's names hold.
std::string wrapped(const std::string& text, const std::string& prefix) {
  constexpr std::size_t kWidth = 100;
  std::string lines;
  std::string line;
  std::istringstream words(printable(text));
  for (std::string word; words >> word;) {
    if (!line.empty() && prefix.size() + line.size() + word.size() >= kWidth)
      lines += prefix + std::exchange(line, "") + '\n';
    line += (line.empty() ? "" : " ") + word;
  }
  return lines + prefix + line + '\n';
}

}  // namespace

std::string suggested_config(const Arguments& arguments, std::span<const Advice> advice, bool with_reasons) {
  std::string text;
  for (const std::string& path : arguments.data) text += config_line("data", path);
  text += config_line("out", "study");
  std::vector<std::string> kept{"remaining", "task", "positive", "unit", "title"};
  for (const Option& option : input_options().options) kept.push_back(option.name);
  for (const Advice& item : advice) {
    for (const auto& setting : item.settings) std::erase(kept, setting.first);
  }
  for (const std::string& name : kept) {
    for (const std::string& value : arguments.all(name)) text += config_line(name, value);
  }
  for (const Advice& item : advice) {
    if (with_reasons) text += '\n' + wrapped(item.verdict + ' ' + item.reason, "# ");
    for (const auto& [name, value] : item.settings) text += config_line(name, value);
  }
  return text;
}

std::string advice_summary(std::span<const Finding> findings, std::span<const Advice> advice) {
  std::string text = findings.empty() ? "Nothing stands out in the data.\n" : "Findings:\n\n";
  for (const Finding& finding : findings)
    text += wrapped((finding.is_serious ? "Warning: " : "") + finding.headline, "  ") +
            wrapped(finding.text, "      ");
  text += "\nAdvice:\n\n";
  for (const Advice& item : advice) text += wrapped(item.verdict, "  ") + wrapped(item.reason, "      ");
  return text;
}

}  // namespace wearcast::frontend
