#pragma once

#include <optional>
#include <span>

#include "linear/objective.hpp"

namespace wearcast::linear {

/// A point along `direction` that meets the strong Wolfe conditions, trying the whole step first.
/// Failing that, any clearly lower point that it saw.
std::optional<Evaluation> search_line(const Objective& objective, const Evaluation& start,
                                      std::span<const double> direction);

}  // namespace wearcast::linear
