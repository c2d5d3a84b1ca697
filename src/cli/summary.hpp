// Results as text for people.
#pragma once

#include "wearcast/pipeline/json.hpp"
#include "wearcast/selection/study.hpp"

namespace wearcast::cli {

/// `description` is from `describe`. Lists at most `most_terms` coefficients or importances.
std::string model_summary(const Json& description, std::size_t most_terms);

std::string metrics_summary(const Metrics& metrics);

/// Each family's winner beside the baseline, best first.
std::string comparison(const Study& study, const Problem& problem, bool censored);

}  // namespace wearcast::cli
