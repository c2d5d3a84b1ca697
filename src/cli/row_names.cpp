#include "cli/row_names.hpp"

#include <algorithm>

#include "cli/input.hpp"
#include "wearcast/core/error.hpp"
#include "wearcast/pipeline/units.hpp"

namespace wearcast::cli {

Table read_with_names(const Arguments& arguments, const DataFiles& files,
                      const std::vector<ColumnRequest>& columns, Problem& problem,
                      std::vector<Column>& names) {
  std::vector<ColumnRequest> extra;
  if (!follows_tools(problem, true) && !arguments.text("per-group"))
    request_row_names(extra, problem.roles, false);
  std::vector<ColumnRequest> needed = columns;
  if (const auto filter = arguments.text("where")) {
    request_row_names(needed, {problem.roles.group}, false);
    request_inputs(needed, define_filter(files, *filter), ColumnKind::inferred);
  }
  std::erase_if(extra, [&](const ColumnRequest& request) {
    return std::ranges::count(needed, request.name, &ColumnRequest::name) > 0;
  });
  if (extra.empty()) return read_rows(arguments, files, columns, true, problem);
  try {
    extra.insert(extra.begin(), columns.begin(), columns.end());
    Table table = read_rows(arguments, files, extra, true, problem);
    for (const ColumnRequest& request : std::span(extra).subspan(columns.size())) {
      const auto column = std::ranges::find(table.columns, request.name, &Column::name);
      if (column == table.columns.end()) continue;
      names.push_back(std::move(*column));
      table.columns.erase(column);
    }
    return table;
  } catch (const Error& error) {
    // The fault may be in a column that the fit can do without.
    if (error.status() != ExitStatus::bad_input) throw;
    return read_rows(arguments, files, columns, true, problem);
  }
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
    found.tools = roles.one_series ? tools_of(world, data.table, data.problem)
                                   : units_by_file(world, data.table, data.labels.present);
  }
  const auto order = std::ranges::find(keys.columns, roles.order, &Column::name);
  if (order != keys.columns.end() && !order->is_text) found.order = std::move(*order);
  return found;
}

}  // namespace wearcast::cli
