// A report tells tools and times apart, also where the fit does not.
#pragma once

#include "command.hpp"
#include "wearcast/diagnostics/model_diagnostics.hpp"

namespace wearcast::cli {

/// Collective. As `read_rows`, and into `names` the group and order columns that this would not have read.
/// They stay out of the table, so that no fit copies them and no checkpoint depends on them.
Table read_with_names(const Arguments& arguments, const DataFiles& files,
                      const std::vector<ColumnRequest>& columns, Problem& problem,
                      std::vector<Column>& names);

/// From those `names` and the table.
ReportColumns report_columns(const Dataset& data, std::vector<Column> names);

}  // namespace wearcast::cli
