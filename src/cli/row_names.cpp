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

RowNames name_rows(const Communicator& world, const Dataset& data, std::vector<Column> names) {
  const Roles& roles = data.problem.roles;
  Table keys{.share = data.table.share, .columns = std::move(names)};
  std::vector<std::string> wanted = roles.group;
  wanted.push_back(roles.order);
  for (const std::string& name : wanted) {
    const auto own = std::ranges::find(data.table.columns, name, &Column::name);
    if (own != data.table.columns.end()) keys.columns.push_back(*own);
  }
  const auto is_there = [&](const std::string& name) {
    return std::ranges::count(keys.columns, name, &Column::name) > 0;
  };
  RowNames found;
  if (!roles.group.empty() && std::ranges::all_of(roles.group, is_there)) {
    found.tools = units_by_columns(world, keys, data.labels.present, roles.group, true);
    found.by_group = true;
  } else {
    found.tools = roles.one_series ? required_tools(world, data.table, data.problem.roles)
                                   : units_by_file(world, data.table, data.labels.present);
  }
  const auto order = std::ranges::find(keys.columns, roles.order, &Column::name);
  if (order != keys.columns.end() && !order->is_text) found.order = std::move(*order);
  return found;
}

}  // namespace wearcast::cli
