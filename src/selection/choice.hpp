#pragma once

// Both are collective, and give every rank the choice that rank 0 makes.

#include "wearcast/selection/study.hpp"

namespace wearcast {

/// Sorts the results into their families, each with its winner.
std::vector<FamilyResult> pick_winners(const Communicator& world, const Study& study,
                                       std::vector<CandidateResult> results);

/// Sets the study's `best`. Throws an input error if no family has a winner.
void pick_best(const Communicator& world, bool prefers_blend, Study& study);

}  // namespace wearcast
