#pragma once

#include "wearcast/pipeline/pipeline.hpp"

namespace wearcast {

/// Collective. The model that users get: fitted on all rows, with its summary and any interval. That is
/// calibrated on the out-of-fold errors of five folds of its own, so it does not depend on a study's split.
Pipeline fit_final(const Communicator& comm, const Dataset& data, const Candidate& candidate,
                   const FitOptions& options = {});

/// How many fits that takes.
std::int64_t final_fit_count(const Candidate& candidate);

}  // namespace wearcast
