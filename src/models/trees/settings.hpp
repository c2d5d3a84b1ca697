#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "wearcast/core/parameters.hpp"

namespace wearcast {

struct GrowthSettings {
  std::size_t max_depth = 0;
  std::int64_t fewest_leaf_rows = 1;
  /// In the label's units squared, per row of the node.
  double least_gain = 0;
  std::size_t features_per_node = 0;
  std::uint32_t seed = 0;
};

std::size_t features_per_node(const std::string& strategy, std::size_t features);

/// For a single tree.
GrowthSettings growth_settings(const Parameters& parameters, std::size_t features);
/// `automatic` is the feature subset strategy that "auto" stands for.
GrowthSettings ensemble_settings(const Parameters& parameters, std::size_t features, const char* automatic);

}  // namespace wearcast
