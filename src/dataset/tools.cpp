#include "wearcast/dataset/tools.hpp"

#include <algorithm>
#include <set>

#include "wearcast/core/error.hpp"
#include "wearcast/core/names.hpp"
#include "wearcast/dataset/units.hpp"
#include "wearcast/io/extraction_keys.hpp"

namespace wearcast {
namespace {

/// Whether the label is in a joined table whose only key is this column.
bool is_key_of_label(const DataFiles& files, const std::string& column, std::span<const std::string> label) {
  std::vector<SavedJoin> joins = extraction_keys(files.reading().extraction).joins;
  std::ranges::copy(files.reading().joins, std::back_inserter(joins));
  return std::ranges::any_of(joins, [&](const SavedJoin& join) {
    const auto is_joined = [&](const std::string& name) { return find_name(join.columns, name).has_value(); };
    return join.on.size() == 1 && join.on[0].substr(0, join.on[0].find('=')) == column &&
           std::ranges::any_of(label, is_joined);
  });
}

std::vector<std::string> fields_of_tools(const DataFiles& files, const std::string& order,
                                         std::span<const std::string> label, bool has_machine) {
  const std::vector<std::string> tool_words{"cutter",  "insert", "engine",    "unit",
                                            "bearing", "case",   "experiment"};
  const std::vector<std::string> order_words{order, "cut", "pass", "cycle", "snapshot", "day", "date"};
  const std::vector<PathField>& fields = files.path_fields();
  std::vector<std::string> free;
  bool has_order = false;
  for (const PathField& field : fields) {
    const bool is_order = find_name(order_words, field.name).has_value();
    has_order = has_order || is_order;
    if (is_order || find_name(label, field.name)) continue;
    if (find_name(tool_words, field.name)) return {field.name};
    free.push_back(field.name);
  }
  // Beside a machine, a field may as well number the parts of its log.
  if (has_machine) return {};
  for (const std::string& name : free) {
    if (is_key_of_label(files, name, label)) return {name};
  }
  const bool names_each_file =
      fields.size() == 1 && extraction_keys(files.reading().extraction).file_column.empty() &&
      std::set(fields[0].cells.begin(), fields[0].cells.end()).size() == fields[0].cells.size();
  return has_order || names_each_file ? free : std::vector<std::string>();
}

}  // namespace

std::vector<std::string> usual_group(const DataFiles& files, const std::string& order,
                                     std::span<const std::string> label) {
  std::vector<std::string> group;
  for (const char* name : kUsualGroup) {
    if (const auto position = find_name(files.column_names(), name))
      group.push_back(files.column_names()[*position]);
  }
  const std::string& of_files = files.options().file_column;
  if (!of_files.empty() && !find_name(files.column_names(), "tool") && !find_name(group, of_files))
    group.push_back(of_files);
  if (of_files.empty() && !find_name(files.column_names(), "tool"))
    std::ranges::move(fields_of_tools(files, order, label, !group.empty()), std::back_inserter(group));
  if (group.empty()) group = files.failure_keys().group;
  // An extracted table is one file, so only this column can keep the rows of each raw file together.
  const std::string recording = extraction_keys(files.reading().extraction).recording;
  if (group.empty() && !recording.empty() && find_name(files.column_names(), recording) &&
      !find_name(label, recording))
    group = {recording};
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
