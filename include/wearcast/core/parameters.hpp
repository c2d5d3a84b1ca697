#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace wearcast {

using ParameterValue = std::variant<std::int64_t, double, std::string>;

enum class Task { regression, classification, forecast, anomaly };

const char* name_of(Task task);
/// Whether what is meant for the task `needed` can be used in `task`. Forecasts and detectors take
/// regression's losses.
inline bool suits(Task needed, Task task) {
  return needed == task || (needed == Task::regression && (task == Task::forecast || task == Task::anomaly));
}

/// Whether it learns from the course of signals. Such a task has model families of its own.
inline bool has_no_label(std::optional<Task> task) { return task == Task::forecast || task == Task::anomaly; }

/// For such a task, as in "a model for forecasts".
inline const char* plural_of(std::optional<Task> task) {
  return task == Task::anomaly ? "anomalies" : "forecasts";
}

/// Holds if the parameter `name` has one of the `values` or, if there are none, if it is not 0. The name may
/// also be "task", "classes" (their number), or "event", which holds if rows can be censored.
struct Condition {
  std::string name;
  std::vector<std::string> values;
};

/// One declaration feeds the option, the configuration key, the grid, `--help`, the model file and the
/// reference page.
struct Parameter {
  std::string name;
  /// Its type is the parameter's type. `ParameterBinder` takes it from the bound member.
  ParameterValue default_value;
  std::string help;
  double minimum = 0;
  double maximum = std::numeric_limits<double>::infinity();
  bool excludes_minimum = false;
  std::vector<std::string> choices;
  /// Whether a text parameter also takes a number within the bounds.
  bool takes_numbers = false;
  /// If set, any other text is accepted, for the caller to check. The pattern describes that text to users.
  std::string pattern;
  /// Other programs' words for the choices.
  std::vector<std::pair<std::string, std::string>> synonyms;
  /// The parameter has an effect only where all of these hold.
  std::vector<Condition> needs;
  /// For each choice that suits only one task, that task.
  std::map<std::string, Task> tasks;
  /// Checkpoints of version 1 name their fits without it, so its default is left out of those names.
  bool is_after_version_1 = false;

  /// Throws an input error that says what is allowed.
  ParameterValue parse(std::string_view text) const;
  std::optional<ParameterValue> try_parse(std::string_view text) const;
  /// "a whole number from 2 to 255"
  std::string allowed() const;
};

std::string to_string(const ParameterValue& value);

/// The values of one model's parameters.
class Parameters {
 public:
  using Values = std::map<std::string, ParameterValue, std::less<>>;

  Parameters() = default;
  /// Sets each parameter to its default.
  explicit Parameters(const std::vector<Parameter>& declarations);

  Parameters& set(const std::string& name, ParameterValue value);
  void erase(const std::string& name) { values_.erase(name); }
  bool has(std::string_view name) const { return values_.contains(name); }
  const ParameterValue& at(std::string_view name) const;
  const Values& values() const { return values_; }

  bool operator==(const Parameters&) const = default;

 private:
  Values values_;
};

/// The seed, shared by everything that draws random numbers.
const Parameter& seed_parameter();

}  // namespace wearcast
