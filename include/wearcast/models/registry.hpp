#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "wearcast/models/learner.hpp"

namespace wearcast {

// The forecasters that others are compared with.
inline constexpr const char* kLastValue = "last-value";
inline constexpr const char* kLastPeriod = "last-period";

inline constexpr const char* kDefaultDetector = "checks";
/// `tune` prefers it where there are few tools.
inline constexpr const char* kBlend = "blend";

/// A kind of model, under the name that users choose it by.
struct Family {
  std::string name;
  /// A noun phrase for reports, such as "a random forest".
  std::string summary;
  /// Makes its learner, with the default of each parameter.
  std::function<std::unique_ptr<Learner>()> make;
  /// What `tune` tries if it is given no grid, each as NAME=V1,V2.
  std::vector<std::string> default_grid;
  Encoding encoding = Encoding::categories;
  /// Set if it suits just one task. If not, it suits regression and classification. A forecaster or a
  /// detector is a family of its own, and may have the name of another.
  std::optional<Task> only_task;
  /// The task to assume if this is the only model chosen, and neither the options nor the label decide.
  std::optional<Task> usual_task;
  /// Whether `tune` tries it unasked.
  bool is_default = true;
  /// The parameter that limits its rounds, if there is one. `LearnerTraits::rounds` must be its value. One
  /// fit then scores all its values, through `Model::predict_stages`.
  std::string rounds_parameter;
  /// Whether its learner takes `Examples::entry_ages` and `failed_after`.
  bool takes_partly_seen_lives = false;
  /// Whether its examples need the order column.
  bool uses_order = false;
  /// Whether its learner uses `FitOptions::checkpoint`. Registering sets it for a family with a
  /// `rounds_parameter`.
  bool saves_progress = false;

  /// Registering fills this with the learner's own, and then those of classes, labels and features.
  std::vector<Parameter> parameters;

  /// Whether it is one of the families that the task chooses from. Regression and classification share
  /// theirs.
  bool is_among(std::optional<Task> task) const {
    return has_no_label(task) || has_no_label(only_task) ? task == only_task : true;
  }
  /// Null if the family has no such parameter.
  const Parameter* parameter(std::string_view wanted) const;
};

/// For `Family::make`.
template <class Kind>
std::unique_ptr<Learner> make_learner() {
  return std::make_unique<Kind>();
}

/// Adds a family for the rest of the process. Call it on every rank, before any other work. Throws an input
/// error if the name is taken, or if the family contradicts its learner's parameters.
const Family& register_family(Family family);

/// The built-in families, and then the registered ones.
const std::deque<Family>& families();

/// Throws an input error that lists the families.
const Family& family_named(std::string_view name, std::optional<Task> task = std::nullopt);

}  // namespace wearcast
