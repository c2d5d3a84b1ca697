// Reads the file of a `LifeLeft`.
#include <algorithm>
#include <numeric>

#include "remaining.hpp"
#include "wearcast/core/error.hpp"
#include "wearcast/core/names.hpp"
#include "wearcast/dataset/by_tool.hpp"
#include "wearcast/dataset/units.hpp"

namespace wearcast {
namespace {

std::vector<std::size_t> tools_in_order(const Communicator& comm, const Problem& problem, const Table& table,
                                        const Column& tools) {
  std::vector<std::vector<double>> keys;
  for (const std::string& name : problem.roles.group) {
    const Column& column = table.column(name);
    if (!column.is_text)
      keys.push_back(least_by_tool(comm, tools, [&](std::size_t row) { return column.values[row]; }));
  }
  if (keys.size() < std::max<std::size_t>(1, problem.roles.group.size()))
    keys = {least_by_tool(comm, tools, [&](std::size_t row) {
      return table.share.first_row + static_cast<std::int64_t>(row);
    })};
  std::vector<std::size_t> order(tools.levels.size());
  std::iota(order.begin(), order.end(), std::size_t{0});
  for (std::size_t k = keys.size(); k-- > 0;)
    std::ranges::stable_sort(order, {}, [&](std::size_t tool) { return keys[k][tool]; });
  return order;
}

}  // namespace

std::vector<double> read_lives_left(const Communicator& comm, const LifeLeft& left, const Problem& problem,
                                    const Table& table, const Column& tools) {
  const std::string& path = left.file;
  const DataFiles file(comm, {path}, left.options);
  const std::vector<std::string>& group = problem.roles.group;
  std::vector<std::string> others = file.column_names();
  const bool by_name = others.size() > 1;
  // A file without a header has V1, whatever the group's column is called.
  if (by_name || others[0] != "V1")
    std::erase_if(others, [&](const std::string& name) { return find_name(group, name).has_value(); });
  if (others.size() != 1 || (by_name && file.column_names().size() != group.size() + 1)) {
    throw input_error(
        "[[remaining]]: {} has the columns {}. It needs one column of lives, alone or under a header beside "
        "{}.",
        path, list_names(file.column_names()), group.empty() ? "nothing" : list_names(group));
  }
  std::vector<ColumnRequest> requests{{others[0], ColumnKind::number}};
  if (by_name) request_row_names(requests, {group}, true);
  const Table listed = file.read(requests);
  const std::vector<double> values = comm.concatenate<double>(listed.columns[0].values);
  std::vector<double> lives(tools.levels.size(), kMissing);
  if (!by_name) {
    if (values.size() != lives.size()) {
      throw input_error("[[remaining]]: {} has {}, but the data has {}.", path,
                        counted(std::ssize(values), "value"), counted(std::ssize(lives), "tool"));
    }
    const std::vector<std::size_t> order = tools_in_order(comm, problem, table, tools);
    for (std::size_t i = 0; i < order.size(); ++i) lives[order[i]] = values[i];
    return lives;
  }
  const Column names = units_by_columns(comm, listed, RowMask(listed.share.rows, 1), group);
  if (names.levels.size() < values.size())
    throw input_error("[[remaining]]: {} names a tool more than once.", path);
  const std::vector<double> name_of_row = comm.concatenate<double>(names.values);
  for (std::size_t i = 0; i < values.size(); ++i) {
    const std::string& name = names.levels[static_cast<std::size_t>(name_of_row[i])];
    const auto tool = std::ranges::lower_bound(tools.levels, name);
    if (tool != tools.levels.end() && *tool == name)
      lives[static_cast<std::size_t>(tool - tools.levels.begin())] = values[i];
  }
  return lives;
}

}  // namespace wearcast
