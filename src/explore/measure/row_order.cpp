#include "measure/row_order.hpp"

#include <array>

#include "measure/by_group.hpp"

namespace wearcast {
namespace {

template <class Holds>
std::vector<std::string> tools_with_a_row(const Communicator& comm, const Column& tools, Holds holds) {
  const std::vector<double> has_one = most_by_tool(comm, tools, holds);
  std::vector<std::string> names;
  for (const std::size_t tool : groups_in_order(comm, tools)) {
    if (has_one[tool] == 1) names.push_back(tools.levels[tool]);
  }
  return names;
}

/// If the label nearly always moves in one direction, the tools in which it jumps far in the other.
std::vector<std::string> tools_with_jumps(const Communicator& comm, const Column& tools,
                                          const Column& label) {
  constexpr std::int64_t kFewestChanges = 20;
  constexpr double kJumpShareOfRange = 0.2;
  const Buffer<double> steps = steps_by_tool(comm, tools, label.values);
  std::array<std::int64_t, 2> counts{std::ranges::count_if(steps, [](double step) { return step > 0; }),
                                     std::ranges::count_if(steps, [](double step) { return step < 0; })};
  comm.sum(counts);
  const auto [rises, falls] = counts;
  if (rises + falls < kFewestChanges || 10 * std::min(rises, falls) > rises + falls) return {};
  const auto label_of = [&](std::size_t row) { return label.values[row]; };
  const std::vector<double> least = least_by_tool(comm, tools, label_of);
  const std::vector<double> most = most_by_tool(comm, tools, label_of);
  const double backwards = rises > falls ? -1 : 1;
  return tools_with_a_row(comm, tools, [&](std::size_t row) {
    return backwards * steps[row] >
           kJumpShareOfRange * (of_row(most, tools, row) - of_row(least, tools, row));
  });
}

}  // namespace

UnsortedRows find_unsorted_rows(const Communicator& comm, const Table& table, const Column& tools,
                                const Column* order, const Exploration& found) {
  const Problem& problem = found.problem;
  if (problem.several_lives) return {};
  if (order != nullptr) {
    const Buffer<double> steps = steps_by_tool(comm, tools, order->values);
    return {tools_with_a_row(comm, tools, [&](std::size_t row) { return steps[row] < 0; }), order->name};
  }
  const bool follows_tools = tools.levels.size() > 1 || problem.roles.one_series;
  if (!found.label || problem.class_count() > 0 || !problem.roles.order.empty() || !follows_tools) return {};
  const Column& label = table.columns[*found.label];
  return {tools_with_jumps(comm, tools, label), label.name, true};
}

}  // namespace wearcast
