#pragma once

#include "wearcast/pipeline/json.hpp"
#include "wearcast/selection/study.hpp"

namespace wearcast {

inline constexpr int kResultsFormatVersion = 1;

Json json_of(const Metrics& metrics, const Problem& problem);

/// Which rows the error figures are of.
const char* scored_rows(const RowCounts& counts);

/// The content of a study's `results.json`. Rank 0 only.
Json study_results(const Study& study, const Dataset& data, const Split& split);

}  // namespace wearcast
