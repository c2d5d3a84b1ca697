#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "trees/ensemble/ensemble.hpp"
#include "trees/grower/sampling.hpp"

namespace wearcast::trees {

struct ImpurityKind;
struct LossKind;

/// How many features a node tries, for a settled `feature_subset`.
std::size_t features_per_node(const std::string& strategy, std::size_t features);

/// What the three learners share. Each sets its own defaults, and must be settled before a fit.
struct TreeSettings {
  std::int64_t max_depth = 8;
  std::int64_t max_bins = 255;
  /// Boosting also takes "auto", and so gets its numbers as text.
  ParameterValue min_leaf_rows = std::int64_t{1};
  double min_gain = 0;
  std::string monotone = "none";

  // For a single tree, the members from here on keep these values.
  bool is_single_tree = true;
  std::int64_t rounds = 1;
  double subsampling_rate = 1;
  std::string feature_subset = "all";
  std::int64_t seed = 1;
  /// For extremely randomised trees, which draw their cuts instead of their rows.
  bool has_random_cuts = false;

  /// `min_leaf_rows` as a number. Its "auto" depends on the `labelled_rows`, if those are known.
  std::int64_t leaf_rows(std::optional<std::int64_t> labelled_rows = {}) const;
  GrowthSettings growth(std::size_t features, std::size_t channels = 2) const;
};

/// For trees that fit the labels themselves.
struct SingleTreeSettings : TreeSettings {
  /// Null stands for "auto".
  const ImpurityKind* impurity = nullptr;

  void bind(const ParameterBinder& bind);
  void settle(const ProblemFacts& problem);
};

struct ForestSettings : SingleTreeSettings {
  ForestSettings();
};

struct ExtraTreesSettings : ForestSettings {
  ExtraTreesSettings() { has_random_cuts = true; }
};

struct BoostingSettings : TreeSettings {
  double step_size = 0.1;
  double leaf_l2 = 0;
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

// These two are collective, and take settled settings.
/// A single tree ignores the options.
Ensemble fit_ensemble(const Communicator& comm, const Examples& examples, const SingleTreeSettings& settings,
                      const FitOptions& options = {});
/// Stops early if the options have `held_out` rows.
Ensemble fit_ensemble(const Communicator& comm, const Examples& examples, const BoostingSettings& settings,
                      const FitOptions& options = {});

/// What the rest of the library sees of a fitted or loaded ensemble.
std::unique_ptr<Model> ensemble_model(Ensemble ensemble, const TreeSettings& settings);

}  // namespace wearcast::trees
