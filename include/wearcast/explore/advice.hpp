#pragma once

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
  /// Options of `tune`.
  std::vector<std::pair<std::string, std::string>> settings;
};

/// Together, the settings make a study of the data.
std::vector<Advice> advise(const Exploration& found, std::span<const Finding> findings);

}  // namespace wearcast
