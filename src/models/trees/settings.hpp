#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "wearcast/core/distributions.hpp"
#include "wearcast/models/learner.hpp"

namespace wearcast {

struct ImpurityKind;
struct LossKind;

/// What the grower needs of `TreeSettings`.
struct GrowthSettings {
  std::size_t max_depth = 0;
  std::int64_t fewest_leaf_rows = 1;
  /// In the label's units squared, per row of the node.
  double least_gain = 0;
  std::size_t features_per_node = 0;
  std::uint32_t seed = 0;
};

std::size_t features_per_node(const std::string& strategy, std::size_t features);

/// What the three learners share. Each sets its own defaults, and must be settled before a fit.
struct TreeSettings {
  std::int64_t max_depth = 8;
  std::int64_t max_bins = 255;
  /// Boosting also takes "auto", and so gets its numbers as text.
  ParameterValue min_leaf_rows = std::int64_t{1};
  double min_gain = 0;

  // A single tree keeps these values.
  std::int64_t rounds = 1;
  double subsampling_rate = 1;
  std::string feature_subset = "all";
  std::int64_t seed = 1;

  /// `min_leaf_rows` as a number. Its "auto" depends on the `labelled_rows`, if those are known.
  std::int64_t leaf_rows(std::optional<std::int64_t> labelled_rows = {}) const;
  GrowthSettings growth(std::size_t features) const;
};

struct SingleTreeSettings : TreeSettings {
  /// Null stands for "auto".
  const ImpurityKind* impurity = nullptr;

  void bind(const ParameterBinder& bind);
  void settle(const ProblemFacts& problem);
};

struct ForestSettings : SingleTreeSettings {
  ForestSettings();
  void bind(const ParameterBinder& bind);
  void settle(const ProblemFacts& problem);
};

struct BoostingSettings : TreeSettings {
  double step_size = 0.1;
  /// Null stands for "auto".
  const LossKind* loss = nullptr;
  double alpha = 0.9;
  std::int64_t early_stopping_rounds = 0;
  double validation_fraction = 0.2;
  Distribution distribution = Distribution::extreme;

  BoostingSettings();
  void bind(const ParameterBinder& bind);
  void settle(const ProblemFacts& problem);
};

}  // namespace wearcast
