#pragma once

#include "wearcast/pipeline/pipeline.hpp"

namespace wearcast {

/// Collective. The model that users get: fitted on all rows, with its summary and any interval. That is
/// calibrated on the out-of-fold errors of five folds of its own, so it does not depend on a study's split.
Pipeline fit_final(const Communicator& comm, const Dataset& data, const Candidate& candidate,
                   const FitOptions& options = {}, const FreeableRows* freeable = nullptr);

/// Collective. The interval of that `level` for the errors of the masked rows. `tools` is the number of their
/// tools, or 0 if that is not known. Throws an input error if all are censored, or one is not finite.
Interval fit_interval(const Communicator& comm, const Dataset& data, std::span<const double> predictions,
                      const RowMask& rows, const LabelBounds& bounds, double level, std::int64_t tools);

/// Collective. Adds how far errors reach after a measurement, from the out-of-fold predictions of all rows.
void add_reach_after_measurements(const Communicator& comm, const Dataset& data,
                                  std::span<const double> predictions, Interval& interval);

/// How many fits `fit_final` takes.
std::int64_t final_fit_count(const Candidate& candidate);

}  // namespace wearcast
