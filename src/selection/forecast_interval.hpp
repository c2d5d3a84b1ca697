#pragma once

#include "wearcast/pipeline/pipeline.hpp"

namespace wearcast {

/// Collective. From the errors of five more fits, on later times or on unseen tools.
ForecastInterval calibrate_forecasts(const Communicator& comm, const Dataset& data,
                                     const Candidate& candidate, const FitOptions& options);

}  // namespace wearcast
