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
  /// Names and values of options for `tune`.
  std::vector<std::pair<std::string, std::string>> settings;
};

/// The settings of all the advice together are a configuration for `tune`.
std::vector<Advice> advise(const Exploration& found, std::span<const Finding> findings);

}  // namespace wearcast
