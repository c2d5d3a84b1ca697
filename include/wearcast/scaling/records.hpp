// Measurements of scaling as files.
#pragma once

#include "wearcast/pipeline/json.hpp"
#include "wearcast/scaling/measurement.hpp"

namespace wearcast {

Json json_of(const Measurement& measurement);

/// The same fields as `json_of`.
std::string scaling_csv(std::span<const Measurement> measurements);

/// An SVG image of speed-up and efficiency, with a row of panels for each kind of scaling.
std::string scaling_plot(std::span<const Measurement> measurements, const std::string& title);

}  // namespace wearcast
