// Scores as text for people.
#pragma once

#include "wearcast/metrics/tool_errors.hpp"
#include "wearcast/selection/study.hpp"

namespace wearcast::cli {

/// With classes, also each one's figures and the confusion matrix.
std::string metrics_summary(const Metrics& metrics, const Problem& problem);

/// There is at least one.
std::string tools_summary(std::vector<ToolErrors> tools);

/// Each family's winner beside the baseline, best first.
std::string comparison(const Study& study, const Problem& problem, bool censored);
/// A line on which of the scores censored rows count in.
std::string censoring_remark(const Metrics& metrics);

}  // namespace wearcast::cli
