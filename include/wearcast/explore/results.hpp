#pragma once

#include "wearcast/core/json.hpp"
#include "wearcast/explore/advice.hpp"

namespace wearcast {

/// The content of `explore`'s `results.json`.
Json exploration_results(const Exploration& found, std::span<const Finding> findings,
                         std::span<const Advice> advice);

}  // namespace wearcast
