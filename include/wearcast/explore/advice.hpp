#pragma once

#include <functional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "wearcast/explore/findings.hpp"

namespace wearcast {

struct Advice {
  std::string topic;
  std::string verdict;
  /// What was measured, and why that calls for the verdict.
  std::string reason;
  /// Names and values of options.
  std::vector<std::pair<std::string, std::string>> settings;
  /// The numbers of the rules of Fono et al. that it follows, as docs/choosing-a-model.md lists them.
  std::vector<int> rules;
  /// If the advice is to choose a label: the formulas to choose from.
  std::vector<std::string> formulas;
};

enum class Effort { low, medium, high };

/// A forecaster or a detector, with the preparation of its data.
struct SeriesPlan {
  std::string formula;
  /// The next two are 0 if they are not set.
  double resample = 0;
  std::int64_t lookback = 0;
  std::int64_t seeds = 1;
};

/// What the advice on a forecaster or a detector needs to know, and cannot see in the data.
struct Wishes {
  Effort effort = Effort::medium;
  /// The milliseconds in which a record must be scored.
  std::optional<double> latency_budget;
  /// Measures those milliseconds for a family. It is called only if there is a budget.
  std::function<double(const SeriesPlan&, const std::string& family)> measure_latency;
};

/// The settings of all the advice together are a configuration for `tune` or, for a detector, `train`.
std::vector<Advice> advise(const Exploration& found, std::span<const Finding> findings,
                           const Wishes& wishes = {});

/// False if the user has to choose a label first.
bool advises_study(std::span<const Advice> advice);

}  // namespace wearcast
