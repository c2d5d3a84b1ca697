#pragma once

#include "wearcast/explore/findings.hpp"

namespace wearcast {

/// With fewer rows, any pattern can be chance.
inline constexpr std::int64_t kFewestTellingRows = 20;

/// What is wrong with columns on their own or beside each other, whatever the label.
void add_column_findings(const Exploration& found, std::vector<Finding>& findings);

}  // namespace wearcast
