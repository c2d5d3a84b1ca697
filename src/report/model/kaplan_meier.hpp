#pragma once

#include "wearcast/chart/drawing.hpp"
#include "wearcast/metrics/metrics.hpp"

namespace wearcast::report {

/// The corners of the estimated share that lasts beyond each time, from 0 to the longest life.
std::vector<chart::Point> kaplan_meier(std::vector<LifePoint> lives);

}  // namespace wearcast::report
