#include "wearcast/dataset/tools.hpp"

#include <algorithm>

#include "wearcast/core/error.hpp"
#include "wearcast/core/names.hpp"
#include "wearcast/dataset/units.hpp"

namespace wearcast {

std::vector<std::string> usual_group(const DataFiles& files) {
  std::vector<std::string> group;
  for (const char* name : kUsualGroup) {
    if (const auto position = find_name(files.column_names(), name))
      group.push_back(files.column_names()[*position]);
  }
  const std::string& of_files = files.options().file_column;
  if (!of_files.empty() && !find_name(files.column_names(), "tool") && !find_name(group, of_files))
    group.push_back(of_files);
  return group;
}

void settle_one_series(Roles& roles, std::span<const std::string> columns) {
  if (roles.group.size() != 1 || lower_case(roles.group[0]) != "none" || find_name(columns, "none")) return;
  roles.group.clear();
  roles.one_series = true;
}

ToolSource tool_source(const Table& table, const Roles& roles) {
  const auto is_there = [&](const std::string& name) { return table.find(name) != nullptr; };
  if (!roles.group.empty() && std::ranges::all_of(roles.group, is_there)) return ToolSource::columns;
  return roles.one_series || table.files.empty() ? ToolSource::one_series : ToolSource::files;
}

Column tools_of(const Communicator& comm, const Table& table, const Roles& roles, const RowMask& rows) {
  switch (tool_source(table, roles)) {
    case ToolSource::columns:
      return units_by_columns(comm, table, rows, roles.group, true);
    case ToolSource::files:
      return units_by_file(comm, table, rows);
    case ToolSource::one_series:
      break;
  }
  return {.values = Buffer<double>(table.share.rows, 0.0), .is_text = true, .levels = {kAllRows}};
}

Column tools_of(const Communicator& comm, const Table& table, const Roles& roles) {
  return tools_of(comm, table, roles, RowMask(table.share.rows, 1));
}

Column required_tools(const Communicator& comm, const Table& table, const Roles& roles) {
  return roles.group.empty() ? tools_of(comm, table, roles)
                             : units_by_columns(comm, table, RowMask(table.share.rows, 1), roles.group);
}

Column validation_units(const Communicator& comm, const Table& table, const Roles& roles,
                        const RowMask& rows) {
  return roles.group.empty() ? units_by_file(comm, table, rows)
                             : units_by_columns(comm, table, rows, roles.group);
}

OptionalColumn order_of(const Communicator& comm, const Table& table, const Roles& roles) {
  if (roles.order.empty()) return std::nullopt;
  if (table.column(roles.order).is_text)
    throw input_error(
        "[[order {}]] holds text, and needs numbers, or timestamps such as 2024-01-31 08:00:00.",
        roles.order);
  ComputedColumns none;
  const std::span<const double> order = evaluate({.name = roles.order}, table, none);
  comm.together([&] {
    const auto gap = static_cast<std::size_t>(std::ranges::find_if(order, is_missing) - order.begin());
    if (gap == order.size()) return;
    throw input_error("{}, column \"{}\": the cell is empty, so the row has no place in its tool's history.",
                      table.locate(gap), roles.order);
  });
  return order;
}

bool name_files_as_tools(const Communicator& comm, Roles& roles, Table& table) {
  if (!roles.group.empty() || roles.one_series || table.files.size() < 2) return false;
  if (table.find(kFileColumn) == nullptr)
    table.columns.insert(table.columns.begin(), tools_of(comm, table, roles))->name = kFileColumn;
  roles.group = {kFileColumn};
  return true;
}

void append_name_part(std::string& name, std::string_view cell, std::size_t position, std::size_t count) {
  if (position > 0) name += '/';
  for (const char letter : cell) {
    if (count > 1 && (letter == '/' || letter == '\\')) name += '\\';
    name += letter;
  }
}

}  // namespace wearcast
