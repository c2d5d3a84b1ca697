#include "pipeline/remaining.hpp"

#include <algorithm>
#include <cmath>

#include "wearcast/core/error.hpp"
#include "wearcast/core/names.hpp"
#include "wearcast/pipeline/by_tool.hpp"
#include "wearcast/pipeline/labels.hpp"

namespace wearcast {
namespace {

std::vector<double> lives_left(const Communicator& comm, const Problem& problem, const Table& table,
                               const Column& tools, const LifeLeft& left, std::span<const double> times,
                               const std::vector<double>& ends) {
  std::vector<double> lives(ends.size(), left.number.value_or(0));
  if (!left.file.empty()) lives = read_lives_left(comm, left, problem, table, tools);
  if (!left.column.empty()) {
    const Buffer<double>& cells = table.column(left.column).values;
    lives = least_by_tool(comm, tools, [&](std::size_t row) {
      return times[row] == of_row(ends, tools, row) ? cells[row] : kMissing;
    });
  }
  for (std::size_t tool = 0; tool < lives.size(); ++tool) {
    if (lives[tool] >= 0 && lives[tool] < kNever) continue;
    throw input_error("--remaining: the life left after the last row of tool {} is {}.", tools.levels[tool],
                      lives[tool] < 0 ? "negative" : "missing");
  }
  return lives;
}

/// 1 if any of the tool's rows says so, since logs often mark the last row alone.
std::vector<double> events_by_tool(const Communicator& comm, const Table& table, const Roles& roles,
                                   const Column& tools) {
  const Buffer<double>& events = table.column(roles.event).values;
  comm.together([&] {
    for (std::size_t row = 0; row < events.size(); ++row) {
      if (!is_missing(events[row])) check_event(table, roles, row, events[row]);
    }
  });
  std::vector<double> by_tool = most_by_tool(comm, tools, [&](std::size_t row) { return events[row]; });
  std::ranges::replace(by_tool, -kNever, 0);
  return by_tool;
}

std::string how_tools_ended(const Problem& problem, const Expression* limit, const LifeLeft& left,
                            const std::vector<double>& failed, std::int64_t later_rows) {
  const std::string all = counted(std::ssize(failed), "tool");
  const std::string ends = fmt::format("{} of {}", std::ranges::count(failed, 1), all);
  const auto censored = std::ranges::count(failed, 0);
  if (limit != nullptr) {
    return fmt::format("{} reach {}{}, and {} censored. Left out {} after that.", ends, limit->to_string(),
                       problem.roles.event.empty() ? "" : " or fail",
                       censored == 1 ? "1 is" : fmt::format("{} are", censored), counted(later_rows, "row"));
  }
  if (left.given()) return fmt::format("Took all {} as failing when --remaining says.", all);
  if (problem.roles.event.empty())
    return fmt::format("Without --event, took {} as failed at the last row.",
                       failed.size() == 1 ? "the tool" : "all " + all);
  return fmt::format("{} failed, and {} came off still working.", ends, censored);
}

}  // namespace

std::vector<std::string> add_remaining(const Communicator& comm, const Problem& problem,
                                       const Expression& call, const Column& tools, const LifeLeft& left,
                                       Table& table) {
  ComputedColumns computed;
  const std::span<const double> times = evaluate(*call.argument("t"), table, computed);
  const auto time_of = [&](std::size_t row) { return times[row]; };
  std::vector<double> ends = most_by_tool(comm, tools, time_of);
  const Expression* limit = call.argument("until");
  std::vector<double> failed(ends.size(), limit == nullptr ? 1 : 0);
  if (left.given()) {
    if (limit != nullptr)
      throw input_error("--remaining has no use, since {} tells which tools are still running.",
                        call.to_string());
    std::ranges::transform(ends, lives_left(comm, problem, table, tools, left, times, ends), ends.begin(),
                           std::plus());
  } else if (!problem.roles.event.empty() && table.find(problem.roles.event) != nullptr) {
    failed = events_by_tool(comm, table, problem.roles, tools);
  }
  if (limit != nullptr) {
    const RowMask worn = rows_where(*limit, table);
    const std::vector<double> firsts =
        least_by_tool(comm, tools, [&](std::size_t row) { return worn[row] != 0 ? times[row] : kMissing; });
    for (std::size_t tool = 0; tool < ends.size(); ++tool) {
      if (firsts[tool] == kNever) continue;
      ends[tool] = firsts[tool];
      failed[tool] = 1;
    }
  }

  const auto column = [&](std::string name, auto value_of) {
    Column added{std::move(name), Buffer<double>(times.size())};
    for (std::size_t row = 0; row < times.size(); ++row) added.values[row] = value_of(row);
    table.columns.push_back(std::move(added));
  };
  std::int64_t later_rows = 0;
  column(call.column_name(), [&](std::size_t row) {
    const double life = of_row(ends, tools, row) - times[row];
    later_rows += life < 0 ? 1 : 0;
    return life >= 0 && life < kNever ? life : kMissing;
  });
  const Expression* own = problem.remaining();
  if (own == nullptr || own->column_name() != call.column_name()) return {};
  const std::vector<double> starts = least_by_tool(comm, tools, time_of);
  column(derived::kTool, [&](std::size_t row) { return tools.values[row]; });
  column(derived::kEvent, [&](std::size_t row) { return of_row(failed, tools, row); });
  column(derived::kAge, [&](std::size_t row) { return times[row] - of_row(starts, tools, row); });
  return {how_tools_ended(problem, limit, left, failed, comm.sum(later_rows))};
}

}  // namespace wearcast
