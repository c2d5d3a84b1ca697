// The options for scoring one record at a time.
#pragma once

#include "wearcast/api/data_source.hpp"
#include "wearcast/frontend/options.hpp"
#include "wearcast/stream/score.hpp"

namespace wearcast::frontend {

OptionGroup alert_options();
Option most_tools_option();

/// Also gives the model the roles that the options name.
stream::ScoringOptions scorer_wanted(const Arguments& arguments, Pipeline& model);

/// The earlier rows of tools that are in use, for `ScoringOptions::history`. The context has one rank.
Table read_history(DataSource source, const Pipeline& model, const stream::ScoringOptions& options,
                   const Context& context);

}  // namespace wearcast::frontend
