#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <map>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace wearcast {

using ParameterValue = std::variant<std::int64_t, double, std::string>;

/// One declaration feeds the option, the configuration key, the grid, `--help` and the model file.
struct Parameter {
  std::string name;
  /// Its type is the parameter's type.
  ParameterValue default_value;
  std::string help;
  double minimum = 0;
  double maximum = std::numeric_limits<double>::infinity();
  bool excludes_minimum = false;
  /// The words that it takes.
  std::vector<std::string> choices;
  /// A text parameter that takes a number within the bounds too.
  bool takes_numbers = false;

  /// Throws an input error that says what is allowed.
  ParameterValue parse(std::string_view text) const;
  /// "a whole number from 2 to 255"
  std::string allowed() const;
};

std::string to_string(const ParameterValue& value);

/// The values of one model's parameters.
class Parameters {
 public:
  using Values = std::map<std::string, ParameterValue, std::less<>>;

  Parameters() = default;
  /// Each at its default.
  explicit Parameters(const std::vector<Parameter>& declarations);

  Parameters& set(const std::string& name, ParameterValue value);
  const ParameterValue& at(std::string_view name) const;
  std::int64_t integer(std::string_view name) const { return std::get<std::int64_t>(at(name)); }
  double real(std::string_view name) const { return std::get<double>(at(name)); }
  const std::string& text(std::string_view name) const { return std::get<std::string>(at(name)); }
  const Values& values() const { return values_; }

  bool operator==(const Parameters&) const = default;

 private:
  Values values_;
};

/// `--seed`, shared by all that draws random numbers.
const Parameter& seed_parameter();

}  // namespace wearcast
