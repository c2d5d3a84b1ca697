// Scores as text for people.
#pragma once

#include "wearcast/metrics/tool_errors.hpp"
#include "wearcast/selection/study.hpp"

namespace wearcast::frontend {

/// What follows "Errors in".
std::string errors_subject(const Problem& problem);

/// A table of the scores and, for classes, the confusion matrix.
std::string metrics_summary(const Metrics& metrics, const Problem& problem);

/// A table of the errors by tool. There must be at least one tool.
std::string tools_summary(std::vector<ToolErrors> tools);

/// Each family's winner beside the baseline, best first.
std::string comparison(const Study& study, const Problem& problem, bool censored);
/// A line on which of the scores censored rows count in.
std::string censoring_remark(const Metrics& metrics);

std::string replacement_summary(const ReplacementPlan& plan);

}  // namespace wearcast::frontend
