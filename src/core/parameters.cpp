#include "wearcast/core/parameters.hpp"

#include <fmt/format.h>

#include <array>
#include <charconv>
#include <cmath>

#include "wearcast/core/error.hpp"
#include "wearcast/core/names.hpp"

namespace wearcast {

const char* name_of(Task task) {
  return std::array{"regression", "classification", "forecast", "anomaly"}.at(static_cast<std::size_t>(task));
}

ParameterValue Parameter::parse(std::string_view text) const {
  if (auto value = try_parse(text)) return std::move(*value);
  throw input_error("{} must be {}, not \"{}\".", spell_option(name), allowed(), text);
}

std::optional<ParameterValue> Parameter::try_parse(std::string_view text) const {
  if (const auto choice = find_name(choices, text)) return choices[*choice];
  for (const auto& [synonym, choice] : synonyms) {
    if (lower_case(synonym) == lower_case(text)) return choice;
  }
  if (!pattern.empty() && !text.empty()) return std::string(text);

  double number = 0;
  const auto [end, problem] = std::from_chars(text.data(), text.data() + text.size(), number);
  const bool in_range = problem == std::errc() && end == text.data() + text.size() && std::isfinite(number) &&
                        (excludes_minimum ? number > minimum : number >= minimum) && number <= maximum;
  if (in_range) {
    if (std::holds_alternative<double>(default_value)) return number + 0.0;
    if (takes_numbers) return std::string(text);
    if (std::holds_alternative<std::int64_t>(default_value) && number == std::floor(number) &&
        number < 0x1p53) {
      return static_cast<std::int64_t>(number);
    }
  }
  return std::nullopt;
}

std::string Parameter::allowed() const {
  if (!pattern.empty()) return list_names(choices) + ", or " + pattern;
  std::string numbers = std::holds_alternative<std::int64_t>(default_value) ? "a whole number" : "a number";
  if (std::isfinite(minimum)) numbers += fmt::format(" {} {}", excludes_minimum ? "above" : "from", minimum);
  if (std::isfinite(maximum)) {
    numbers += fmt::format(" {} {}", excludes_minimum ? "and at most" : "to", maximum);
  } else if (!excludes_minimum && std::isfinite(minimum)) {
    numbers += " up";
  }
  if (choices.empty()) return numbers;
  const std::string words = choices.size() == 1 ? choices[0] : "one of " + list_names(choices);
  return takes_numbers || !std::holds_alternative<std::string>(default_value) ? words + ", or " + numbers
                                                                              : words;
}

std::string to_string(const ParameterValue& value) {
  return std::visit([](const auto& held) { return fmt::format("{}", held); }, value);
}

Parameters::Parameters(const std::vector<Parameter>& declarations) {
  for (const Parameter& parameter : declarations) set(parameter.name, parameter.default_value);
}

Parameters& Parameters::set(const std::string& name, ParameterValue value) {
  values_.insert_or_assign(name, std::move(value));
  return *this;
}

const ParameterValue& Parameters::at(std::string_view name) const {
  const auto found = values_.find(name);
  if (found == values_.end()) throw std::logic_error(fmt::format("parameter {} was not declared", name));
  return found->second;
}

const Parameter& seed_parameter() {
  static const Parameter seed{.name = "seed",
                              .default_value = std::int64_t{1},
                              .help = "decides every random choice",
                              .maximum = std::numeric_limits<std::uint32_t>::max()};
  return seed;
}

}  // namespace wearcast
