#include "command.hpp"

#include <algorithm>

#include "wearcast/models/candidate.hpp"

namespace wearcast::cli {

Option option_of(const Parameter& parameter, const std::string& defaults) {
  std::string value = std::holds_alternative<std::int64_t>(parameter.default_value) ? "N" : "X";
  std::string help = parameter.help;
  if (!parameter.choices.empty()) {
    value = "WORD";
    help += "; " + parameter.allowed();
  }
  if (!parameter.needs.empty()) help += "; only with " + to_string(parameter.needs);
  return {parameter.name, value,
          fmt::format("{} [{}]", help, defaults.empty() ? to_string(parameter.default_value) : defaults)};
}

std::optional<std::string> Arguments::text(const std::string& name) const {
  const auto found = options.find(name);
  return found == options.end() ? std::nullopt : std::optional(found->second.back());
}

std::string Arguments::required(const std::string& name) const {
  if (auto given = text(name)) return *given;
  throw input_error("--{} is required. See \"wearcast {} --help\".", name, command_line.at(1));
}

std::vector<std::string> Arguments::all(const std::string& name) const {
  const auto found = options.find(name);
  return found == options.end() ? std::vector<std::string>() : found->second;
}

std::vector<std::string> Arguments::list(const std::string& name) const {
  std::vector<std::string> pieces;
  for (const std::string& given : all(name)) {
    for (std::string& piece : split_list(given)) {
      if (std::ranges::find(pieces, piece) == pieces.end()) pieces.push_back(std::move(piece));
    }
  }
  return pieces;
}

ParameterValue Arguments::value(const Parameter& parameter) const {
  const auto given = text(parameter.name);
  return given ? parameter.parse(*given) : parameter.default_value;
}

std::optional<double> Arguments::number(const Parameter& parameter) const {
  return text(parameter.name) ? std::optional(std::get<double>(value(parameter))) : std::nullopt;
}

std::vector<Option> Command::options() const {
  std::vector<Option> all = general_options().options;
  for (const OptionGroup& group : groups) all.insert(all.end(), group.options.begin(), group.options.end());
  return all;
}

const OptionGroup& general_options() {
  static const OptionGroup group{
      "General",
      {{"config", "FILE", "lines of NAME = VALUE for any option; the command line wins"},
       {"help", "", "show this help"}}};
  return group;
}

std::span<const Command> commands() {
  static const std::vector<Command> all{
      simulate_command(), import_command(),  extract_command(),    explore_command(), train_command(),
      tune_command(),     predict_command(), evaluate_command(),   explain_command(), inspect_command(),
      stream_command(),   replay_command(),  parameters_command(), bench_command()};
  return all;
}

}  // namespace wearcast::cli
