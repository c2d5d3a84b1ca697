#pragma once

#include "wearcast/api/explore.hpp"
#include "wearcast/frontend/options.hpp"

namespace wearcast::frontend {

std::vector<OptionGroup> explore_options();
/// It refers to `arguments`.
ExploreOptions explore_wanted(const Arguments& arguments);

}  // namespace wearcast::frontend
