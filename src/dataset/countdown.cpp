#include "countdown.hpp"

#include <algorithm>
#include <cmath>

#include "wearcast/dataset/by_tool.hpp"
#include "wearcast/dataset/preparation.hpp"

namespace wearcast {
namespace {

/// As a share of the longest life. Labels and times are often saved with few digits.
constexpr double kTolerance = 1e-3;

template <class Holds>
bool holds_in_all_rows(const Communicator& comm, const Table& table, Holds holds) {
  std::int64_t faults = 0;
  for (std::size_t row = 0; row < table.share.rows; ++row) faults += holds(row) ? 0 : 1;
  return comm.sum(faults) == 0;
}

/// The order column, if the model needs it anyway. Otherwise other options decide whether it is read, and
/// they must not change a score.
OptionalColumn order_if_input(const Communicator& comm, const Problem& problem, const Table& table) {
  const std::vector<ColumnRequest> inputs = scoring_columns(problem, false);
  if (!follows_tools(problem, false) &&
      std::ranges::count(inputs, problem.roles.order, &ColumnRequest::name) == 0)
    return std::nullopt;
  return complete_numbers(comm, table, problem.roles.order);
}

/// By tool, the time of its end, if the lives count down to that. Those at the longest may have been capped.
std::optional<std::vector<double>> ends_by(const Communicator& comm, const Table& table, const Column& tools,
                                           std::span<const double> lives, std::span<const double> times) {
  const double longest = comm.max(lives.empty() ? 0 : std::ranges::max(lives));
  std::vector<double> ends =
      most_by_tool(comm, tools, [&](std::size_t row) { return times[row] + lives[row]; });
  const auto counts_down = [&](std::size_t row) {
    return lives[row] == longest ||
           of_row(ends, tools, row) - times[row] - lives[row] <= kTolerance * longest;
  };
  return holds_in_all_rows(comm, table, counts_down) ? std::optional(std::move(ends)) : std::nullopt;
}

}  // namespace

std::string add_countdown_ages(const Communicator& comm, const Problem& problem, Table& table) {
  std::vector<std::string> inputs;
  problem.terms.label.collect_stored(inputs);
  if (problem.roles.event.empty() || problem.remaining() != nullptr || inputs.size() != 1) return {};
  const OptionalColumn events = complete_numbers(comm, table, problem.roles.event);
  if (!events || holds_in_all_rows(comm, table, [&](std::size_t row) { return (*events)[row] != 0; }))
    return {};
  const OptionalColumn lives = complete_numbers(comm, table, inputs[0]);
  const Column tools = tools_of(comm, table, problem.roles);
  const std::vector<double> failed =
      most_by_tool(comm, tools, [&](std::size_t row) { return (*events)[row]; });
  const auto is_tools_event = [&](std::size_t row) { return (*events)[row] == of_row(failed, tools, row); };
  if (!lives || !holds_in_all_rows(comm, table, is_tools_event)) return {};

  const OptionalColumn order = order_if_input(comm, problem, table);
  std::optional<std::vector<double>> ends =
      order ? ends_by(comm, table, tools, *lives, *order) : std::nullopt;
  const bool by_order = ends.has_value();
  Buffer<double> times =
      by_order ? Buffer<double>(order->begin(), order->end()) : Buffer<double>(lives->size());
  if (!by_order) {
    // The lives are their own clock, unless they rise again or stand still at a cap.
    std::ranges::transform(*lives, times.begin(), std::negate());
    const Buffer<double> steps = steps_by_tool(comm, tools, times, order);
    if (!holds_in_all_rows(comm, table, [&](std::size_t row) { return !(steps[row] <= 0); })) return {};
    ends.emplace(failed.size(), 0.0);
  }
  const std::vector<double> starts = least_by_tool(comm, tools, [&](std::size_t row) { return times[row]; });
  std::vector<Column> added{{derived::kTool, tools.values},
                            {derived::kEvent, {events->begin(), events->end()}},
                            {derived::kAge, times},
                            {derived::kLife, times}};
  for (std::size_t row = 0; row < times.size(); ++row) {
    added[2].values[row] -= of_row(starts, tools, row);
    added[3].values[row] = of_row(*ends, tools, row) - times[row];
  }
  std::ranges::move(added, std::back_inserter(table.columns));
  return by_order ? problem.roles.order : std::string();
}

}  // namespace wearcast
