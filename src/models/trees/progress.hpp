#pragma once

// How the fit of an ensemble is saved, resumed and stopped.

#include "trees/ensemble.hpp"

namespace wearcast {

/// The rounds that the options' checkpoint holds, if any. Growing on from them gives what an unbroken fit
/// would.
Ensemble resume_ensemble(const FitOptions& options);

/// Tells the checkpoint and the observer of the rounds so far, and returns whether to add another. Call it
/// before each round.
bool wants_more(const Ensemble& ensemble, std::int64_t most_rounds, const FitOptions& options);

}  // namespace wearcast
