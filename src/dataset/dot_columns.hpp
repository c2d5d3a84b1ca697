#pragma once

#include "wearcast/dataset/problem.hpp"

namespace wearcast {

/// The problem's terms again, with these columns also left out of `.`. The formula can still name them.
Terms expand_without(const Table& table, const Problem& problem, std::vector<std::string> left_out);

}  // namespace wearcast
