#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "wearcast/dataset/problem.hpp"
#include "wearcast/models/registry.hpp"

namespace wearcast {

enum class CensoredRows { automatic, correct, drop, failed };
enum class FilterUse { automatic, on, off };

/// The parameters on labels that every family has.
struct LabelSettings {
  /// The level of the prediction interval, or 0 for none.
  double interval = 0;
  CensoredRows censored = CensoredRows::automatic;
  FilterUse monotone_filter = FilterUse::automatic;
  /// Of changing a tool in time, and after it has failed. 0 is not given.
  double planned_cost = 0;
  double failure_cost = 0;
  double wear_limit = 0;

  void bind(const ParameterBinder& bind);
};

/// The task that a parameter's value makes sense in, if there is only one.
std::optional<Task> task_implied(const std::string& name, std::string_view value);

/// In words, as in "loss = huber or quantile".
std::string to_string(const std::vector<Condition>& conditions);

/// A family with a value for each of its parameters.
struct Candidate {
  const Family* family = nullptr;
  Parameters parameters;

  std::unique_ptr<Learner> learner() const;
  LearnerTraits traits() const { return learner()->traits(); }
  bool has_windows() const { return has_no_label(family->only_task) || traits().lookback > 1; }
  /// For the parameters that are not the learner's: `LabelSettings`, `ClassSettings` or `FeatureSettings`.
  template <class Settings>
  Settings settings() const {
    return settings_of<Settings>(parameters);
  }

  /// With each "auto" that the problem decides replaced, and without the parameters that have no effect.
  /// Throws an input error if it cannot solve the problem.
  Candidate settled(const Problem& problem) const;

  bool operator==(const Candidate&) const = default;
};

}  // namespace wearcast
