// Scores as text for people.
#pragma once

#include "wearcast/selection/study.hpp"

namespace wearcast::cli {

/// With classes, also each one's figures and the confusion matrix.
std::string metrics_summary(const Metrics& metrics, const Problem& problem);

/// Each family's winner beside the baseline, best first.
std::string comparison(const Study& study, const Problem& problem, bool censored);

}  // namespace wearcast::cli
