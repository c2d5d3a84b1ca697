#pragma once

#include "wearcast/api/dataset.hpp"
#include "wearcast/core/json.hpp"
#include "wearcast/explore/advice.hpp"

namespace wearcast {

struct ExploreOptions {
  bool report = false;
  /// Writes the advice as the settings that the report shows. By default, as a list of options.
  std::function<std::string(std::span<const Advice>)> spell_advice;
  // The next two are for a forecast or a detector.
  std::optional<Effort> effort;
  /// The milliseconds in which a record must be scored. With it, the advice depends on measured times.
  std::optional<double> latency_budget;
};

/// All but `exploration` are on rank 0 alone.
struct ExploreResult {
  Exploration exploration;
  std::vector<Finding> findings;
  std::vector<Advice> advice;
  /// The content of results.json.
  Json results;
  Report report;
};

/// Describes the data, and advises how to study it. What `problem` leaves empty is guessed.
ExploreResult explore(DataSource source, const ProblemOptions& problem = {},
                      const ExploreOptions& options = {}, const Context& context = {});

}  // namespace wearcast
