#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "wearcast/models/model.hpp"

namespace wearcast {

/// When to change a tool, and what that costs beside other policies.
struct ReplacementPlan {
  /// What one policy gives in the long run.
  struct Outcome {
    /// For each unit of the order column.
    double cost_rate = 0;
    /// The share of the tools that fail in service.
    double failures = 0;
    /// The mean life that a tool has left when it is changed, among those whose life is known.
    double wasted_life = 0;
  };
  enum Policy : std::uint8_t { by_alert, by_age, at_failure, with_foresight };
  /// As model files and results name them.
  static constexpr std::array kPolicyKeys{"alert", "fixed_age", "run_to_failure", "perfect_foresight"};
  static constexpr std::array kPolicyTitles{"at the alert", "at a fixed age", "at failure",
                                            "with perfect foresight"};

  /// Of the prediction or, with classes, of the second one's probability.
  double threshold = 0;
  bool alerts_below = true;
  double fixed_age = 0;
  std::int64_t lives = 0;
  /// By policy. The first two are judged on tools that did not choose the threshold or the age.
  std::array<Outcome, kPolicyKeys.size()> outcomes;
  /// The cost rate of each threshold that was tried, on all tools.
  std::vector<double> thresholds;
  std::vector<double> cost_rates;

  /// The cheaper of the two policies that need no model.
  Policy simple_policy() const {
    return outcomes[at_failure].cost_rate < outcomes[by_age].cost_rate ? at_failure : by_age;
  }
  /// The alert's, as a share of that policy's cost.
  double saving() const { return 1 - outcomes[by_alert].cost_rate / outcomes[simple_policy()].cost_rate; }
  /// A sentence on the threshold and its saving, and a table of the policies with its heading.
  std::string advice() const;
  TextRows table() const;

  Json to_json() const;
  static ReplacementPlan from_json(const Json& json);
};

}  // namespace wearcast
