#pragma once

#include "study_run.hpp"

namespace wearcast {

/// Throws an input error unless the split has whole tools to take away.
void check_learning_curve(const Split& split, const Problem& problem);

/// Collective. Fits the study's best candidate on more and more of each fold's training tools.
void add_learning_curve(StudyRun& run, const FitContext& all_ranks, const Split& split, std::uint32_t seed,
                        Study& study);

}  // namespace wearcast
