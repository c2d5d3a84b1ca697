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

/// The output folder, and the given options that say how to read the data and that the advice does not set.
NamedValues kept_settings(const Arguments& arguments, std::span<const Advice> advice) {
  std::vector<std::string> kept{"remaining", "task", "positive", "unit", "title"};
  for (const Option& option : input_options().options) kept.push_back(option.name);
  for (const Advice& item : advice) {
    for (const auto& setting : item.settings) std::erase(kept, setting.first);
  }
  NamedValues settings{{"out", "study"}};
  for (const std::string& name : kept) {
    for (const std::string& value : arguments.all(name)) settings.emplace_back(name, value);
  }
  return settings;
}

}  // namespace

NamedValues suggested_settings(const Arguments& arguments, std::span<const Advice> advice) {
  NamedValues settings = kept_settings(arguments, advice);
  for (const Advice& item : advice)
    settings.insert(settings.end(), item.settings.begin(), item.settings.end());
  return settings;
}

std::string suggested_config(const Arguments& arguments, std::span<const Advice> advice, bool with_reasons) {
  std::string text;
  for (const std::string& path : arguments.data) text += config_line("data", path);
  for (const auto& [name, value] : kept_settings(arguments, advice)) text += config_line(name, value);
  for (const Advice& item : advice) {
    if (with_reasons) text += '\n' + wrapped(item.verdict + ' ' + item.reason, "# ");
    for (const auto& [name, value] : item.settings) text += config_line(name, value);
    for (const std::string& formula : item.formulas)
      text += with_reasons ? "# " + config_line("formula", formula) : "";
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
