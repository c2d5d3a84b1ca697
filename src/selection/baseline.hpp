#pragma once

#include "trial.hpp"
#include "wearcast/selection/study.hpp"

namespace wearcast {

/// Collective. Scores the study's baselines, as `set_scores` does. Throws an input error if its metric has no
/// value on the folds.
void score_baseline(const FitContext& context, const Split& split, Study& study);

}  // namespace wearcast
