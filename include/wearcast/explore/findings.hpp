#pragma once

#include <string>
#include <vector>

#include "wearcast/explore/exploration.hpp"

namespace wearcast {

struct Finding {
  /// One word, for programs.
  std::string kind;
  /// Whether it can make a study's result wrong, rather than being worth knowing.
  bool is_serious = false;
  std::string headline;
  std::string text;
  std::vector<std::string> columns;
  /// The columns that a model should not use.
  std::vector<std::string> leave_out;
  /// Whether any study of this label would be meaningless.
  bool rules_out_label = false;
};

/// Serious findings come first.
std::vector<Finding> findings_of(const Exploration& found);

}  // namespace wearcast
