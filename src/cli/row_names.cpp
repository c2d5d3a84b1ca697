#include "row_names.hpp"

#include <algorithm>

#include "options/input.hpp"
#include "wearcast/dataset/units.hpp"

namespace wearcast::cli {

Table read_with_names(const Arguments& arguments, const DataFiles& files,
                      const std::vector<ColumnRequest>& columns, Problem& problem,
                      std::vector<Column>& names) {
  std::vector<ColumnRequest> needed = columns;
  if (const auto filter = arguments.text("where"))
    request_inputs(needed, define_filter(files, *filter), ColumnKind::inferred);
  const std::string order = problem.roles.order;
  if (order.empty() || follows_tools(problem, true) || arguments.text("per-group") ||
      std::ranges::count(needed, order, &ColumnRequest::name) > 0)
    return read_rows(arguments, files, columns, true, problem);
  std::vector<ColumnRequest> all = columns;
  request_row_names(all, {.order = order}, false);
  Table table = read_rows(arguments, files, all, true, problem);
  const auto column = std::ranges::find(table.columns, order, &Column::name);
  if (column == table.columns.end()) return table;
  names.push_back(std::move(*column));
  table.columns.erase(column);
  return table;
}

ReportColumns report_columns(const Dataset& data, std::vector<Column> names) {
  const auto own = std::ranges::find(data.table.columns, data.problem.roles.order, &Column::name);
  if (own != data.table.columns.end()) names.push_back(*own);
  return {names.empty() || names.front().is_text ? std::nullopt : std::optional(std::move(names.front()))};
}

}  // namespace wearcast::cli
