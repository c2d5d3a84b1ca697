#pragma once

#include "wearcast/explore/advice.hpp"

namespace wearcast {

/// The text of `explore`'s `results.json`.
std::string exploration_results(const Exploration& found, std::span<const Finding> findings,
                                std::span<const Advice> advice);

}  // namespace wearcast
