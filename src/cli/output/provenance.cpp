#include "output/provenance.hpp"

#include <algorithm>

#include "output/output_folder.hpp"
#include "wearcast/chart/text.hpp"
#include "wearcast/frontend/config.hpp"
#include "wearcast/frontend/model_options.hpp"

namespace wearcast::cli {
namespace {

/// Whether both the command line and a configuration choose models or parameters. The first then overrides
/// some of the second's, which would be an error on one command line.
bool shares_the_choice(const Arguments& arguments) {
  std::vector<std::string> names{"model", "grid"};
  for (const Option& option : parameter_options().options) names.push_back(option.name);
  std::erase_if(names, [&](const std::string& name) { return !arguments.text(name); });
  const auto configured = std::ranges::count_if(
      names, [&](const std::string& name) { return arguments.configured.contains(name); });
  return configured > 0 && configured < std::ssize(names);
}

}  // namespace

std::string shell_word(std::string_view text) {
  const auto is_plain = [](char letter) {
    return std::isalnum(static_cast<unsigned char>(letter)) != 0 ||
           std::string_view("_-./,:=+@%").find(letter) != std::string::npos;
  };
  if (!text.empty() && std::ranges::all_of(text, is_plain)) return std::string(text);
  const bool is_legible = chart::is_legible(text);
  std::string word = is_legible ? "'" : "$'";
  for (const char letter : text) {
    if (is_legible) {
      word += letter == '\'' ? "'\\''" : std::string(1, letter);
    } else {
      word += is_plain(letter) || letter == ' '
                  ? std::string(1, letter)
                  : fmt::format("\\x{:02x}", static_cast<unsigned char>(letter));
    }
  }
  return word + '\'';
}

Provenance provenance_of(const Arguments& arguments) {
  const std::string& name = arguments.command_line.at(1);
  const std::vector<Option> options = std::ranges::find(commands(), name, &Command::name)->options();
  Provenance provenance{.command = "wearcast " + name};
  std::vector<std::string> paths = arguments.data;
  const bool applies_model = !arguments.model_path.empty();
  if (applies_model) paths.insert(paths.begin(), arguments.model_path);
  for (const std::string& path : paths)
    provenance.command += ' ' + shell_word(path.starts_with('-') ? "./" + path : path);
  const bool needs_file = shares_the_choice(arguments);
  auto deciding = deciding_options(arguments);
  deciding.erase("--report");

  for (const Option& option : options) {
    if (!deciding.contains("--" + option.name) && option.name != "remaining") continue;
    for (const std::string& value : arguments.all(option.name)) {
      if (needs_file && arguments.configured.contains(option.name)) {
        provenance.configuration += config_line(option.name, value);
      } else if (!option.value.empty() || value == "true") {
        provenance.command +=
            " --" + option.name +
            (option.value.empty() ? "" : (value.starts_with('-') ? '=' : ' ') + shell_word(value));
      }
    }
  }
  if (!provenance.configuration.empty()) provenance.command += " --config repeat.ini";
  provenance.command += applies_model ? " --report repeat.html" : " --out repeat";
  return provenance;
}

}  // namespace wearcast::cli
