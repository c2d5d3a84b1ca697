#pragma once

#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "linear/linear_fit.hpp"
#include "trees/ensemble.hpp"
#include "wearcast/core/observer.hpp"
#include "wearcast/dataset/labels.hpp"
#include "wearcast/features/feature_map.hpp"

namespace wearcast {

using Learned = std::variant<Ensemble, LinearFit>;

struct LearnerInput {
  const Communicator& comm;
  const Examples& examples;
  const Parameters& parameters;
  const LinearOptions& options;
  /// The rows that early stopping watches, or null.
  const RowMask* held_out;
  GrowthRecord* record;
};

/// A value of `--model`.
struct Family {
  std::string name;
  std::string summary;
  /// The learner's and the features'.
  std::vector<Parameter> parameters;
  /// As values of `--grid`.
  std::vector<std::string> default_grid;
  Encoding encoding = Encoding::categories;
  /// If it can do only one.
  std::optional<Task> only_task;
  /// Whether `tune` tries it unasked.
  bool is_usual = true;
  Learned (*learn)(const LearnerInput&) = nullptr;
  /// For linear models.
  Predictions (*predict)(const LinearFit&, const Design&, const Parameters&) = nullptr;

  /// Null if the family has no such parameter.
  const Parameter* parameter(std::string_view wanted) const;
};

std::span<const Family> families();
/// Throws an input error that lists the families.
const Family& family_named(std::string_view name);

/// Those that all families have, beside the features'.
const std::vector<Parameter>& label_parameters();

/// The task that a parameter's value makes sense in, if there is only one.
std::optional<Task> task_implied(const std::string& name, std::string_view value);
/// "--loss huber or quantile"
std::string to_string(const std::vector<Condition>& conditions);

/// A family with a value for each of its parameters.
struct Candidate {
  const Family* family = nullptr;
  Parameters parameters;

  /// The most rounds of an ensemble; 0 for a linear model.
  std::size_t trees() const;
  /// With each "auto" that the problem decides replaced, and without the parameters that have no effect.
  /// Throws an input error if it cannot solve the problem.
  Candidate settled(const Problem& problem) const;
  /// Whether it takes the label for a life, which may be censored. For others, such labels are estimated.
  bool models_lives() const { return family->name == "aft" || parameters.is("loss", "aft"); }
  /// Of a settled candidate.
  LabelRange label_range() const;

  bool operator==(const Candidate&) const = default;
};

}  // namespace wearcast
