#pragma once

// How each feature moves with the label over a tool's life. With few tools that is known far better than how
// the tools differ, so screening, automatic constraints and the blend all go by it.

#include <string>
#include <vector>

#include "wearcast/models/learner.hpp"

namespace wearcast {

struct Trend {
  /// The size of Spearman's correlation with the label within a tool, averaged over the tools. A setting,
  /// which is constant within each tool, gets the largest of any feature, and so does a category.
  double strength = 0;
  /// 1 or -1, or 0 for those two.
  int direction = 0;
};

/// Collective, from a sample. If the labels do not vary within tools, all rows count as one tool's.
std::vector<Trend> feature_trends(const Communicator& comm, const Examples& examples);

/// The positions of the features whose strength is at least this share of the largest.
std::vector<std::size_t> strongest_features(std::span<const Trend> trends, double share);

/// The parameter "monotone".
Parameter monotone_parameter(std::vector<Condition> needs = {});
/// Collective. By feature, 1 or -1 if that parameter's value lets predictions only rise or only fall with it,
/// and otherwise 0. Empty for "none". Throws an input error if it names no feature.
std::vector<int> monotone_directions(const Communicator& comm, const Examples& examples,
                                     const std::string& value);

}  // namespace wearcast
