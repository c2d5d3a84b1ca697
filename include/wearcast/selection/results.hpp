#pragma once

#include "wearcast/pipeline/json.hpp"
#include "wearcast/selection/study.hpp"

namespace wearcast {

inline constexpr int kResultsFormatVersion = 1;

/// `weighted` adds the error that allows for censoring.
Json json_of(const Metrics& metrics, bool weighted = false);

/// Which rows the error figures are of.
const char* scored_rows(const RowCounts& counts);

/// The content of a study's `results.json`. Rank 0 only.
Json study_results(const Study& study, const Dataset& data, const Split& split);

}  // namespace wearcast
