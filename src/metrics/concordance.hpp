#pragma once

#include "wearcast/metrics/metrics.hpp"

namespace wearcast {

/// Harrell's concordance: of the pairs whose order of failing is known, the share that the predictions put in
/// that order, with ties as halves. It is missing if there is no such pair.
double concordance(std::vector<LifePoint> lives);

}  // namespace wearcast
