#pragma once

#include <span>
#include <string>
#include <variant>
#include <vector>

#include "wearcast/core/observer.hpp"
#include "wearcast/features/feature_map.hpp"
#include "wearcast/linear/linear_fit.hpp"
#include "wearcast/pipeline/labels.hpp"
#include "wearcast/trees/ensemble.hpp"

namespace wearcast {

using Learned = std::variant<Ensemble, LinearFit>;

struct LearnerInput {
  const Communicator& comm;
  const Design& design;
  const Labels& labels;
  const RowMask& rows;
  const Parameters& parameters;
  const Observer& observer;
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
  /// Whether the label is a life, which may be censored. Other families leave censored rows out.
  bool models_lives = false;
  Learned (*learn)(const LearnerInput&) = nullptr;

  /// Null if the family has no such parameter.
  const Parameter* parameter(std::string_view wanted) const;
};

std::span<const Family> families();
/// Throws an input error that lists the families.
const Family& family_named(std::string_view name);

/// A family with a value for each of its parameters.
struct Candidate {
  const Family* family = nullptr;
  Parameters parameters;

  /// 0 for a linear model.
  std::size_t trees() const;
};

}  // namespace wearcast
