#include "remaining.hpp"

#include <algorithm>
#include <cmath>

#include "wearcast/core/error.hpp"
#include "wearcast/core/names.hpp"
#include "wearcast/dataset/by_tool.hpp"
#include "wearcast/dataset/labels.hpp"

namespace wearcast {
namespace {

/// Each tool's life left after its last row. `ends` are the last times of the lives.
std::vector<double> lives_left(const Communicator& comm, const Problem& problem, const Table& table,
                               const Lives& lives, const LifeLeft& left, std::span<const double> times,
                               const std::vector<double>& ends) {
  const Column& tools = lives.tools_by_row;
  std::vector<double> lefts(tools.levels.size(), left.number.value_or(0));
  if (!left.file.empty()) lefts = read_lives_left(comm, left, problem, table, tools);
  if (!left.column.empty()) {
    const Buffer<double>& cells = table.column(left.column).values;
    lefts = least_by_tool(comm, tools, [&](std::size_t row) {
      const auto life = static_cast<std::size_t>(lives.names.values[row]);
      return lives.is_last(life) && times[row] == ends[life] ? cells[row] : kMissing;
    });
  }
  for (std::size_t tool = 0; tool < lefts.size(); ++tool) {
    if (lefts[tool] >= 0 && lefts[tool] < kNever) continue;
    throw input_error("[[remaining]]: the life left after the last row of tool {} is {}.", tools.levels[tool],
                      lefts[tool] < 0 ? "negative" : "missing");
  }
  return lefts;
}

/// By life, the rows that mark its failure.
std::vector<std::int64_t> count_marks(const Communicator& comm, const Column& events, const Lives& lives) {
  RowMask marked(events.values.size());
  std::ranges::transform(events.values, marked.begin(), [](double event) { return event == 1 ? 1 : 0; });
  return count_codes(comm, lives.names.values, marked, lives.tools.size());
}

std::string how_logs_go_on(const Problem& problem, const Lives& lives, std::span<const std::int64_t> marks) {
  std::int64_t long_marks = 0;
  for (std::size_t life = 0; life < marks.size(); ++life)
    long_marks += !lives.is_last(life) && marks[life] > 1 ? 1 : 0;
  const std::string& event = problem.roles.event;
  return fmt::format("\"{}\" marks {} in {}.{}", event,
                     counted(std::ssize(marks) - std::ranges::count(marks, 0), "failure"),
                     counted(std::ssize(lives.tools_by_row.levels), "log"),
                     long_marks == 0 || problem.remaining()->argument("until") != nullptr
                         ? ""
                         : fmt::format(" Consecutive rows with 1 count as one failure, at the last of them. "
                                       "If a life ends at the first of them, write remaining({}, {} == 1).",
                                       problem.remaining()->argument("t")->to_string(),
                                       Expression{.name = event}.to_string()));
}

/// By life, when it failed as `time` counts, or missing. `last_times` are those of the lives' last rows, and
/// serve where `time` does not follow from the order.
std::vector<double> failure_times(const Communicator& comm, const Table& table, const Roles& roles,
                                  const Expression& time, const Lives& lives,
                                  std::span<const double> last_times, Warnings& warnings) {
  const Column& next = table.column(kNextFailure);
  const Column& order = table.column(roles.order);
  comm.together([&] {
    for (std::size_t row = 0; row < table.share.rows; ++row) {
      if (is_missing(next.values[row]) ||
          (!next.is_text && next.time.clock == order.time.clock && next.values[row] >= order.values[row]))
        continue;
      throw input_error(
          "{}: \"{}\" is {}, but it must be a time at or after the row's \"{}\". Check [[order]].",
          table.locate(row), next.name, next.spell(next.values[row]), order.name);
    }
  });
  std::vector<double> ends =
      least_by_tool(comm, lives.names, [&](std::size_t row) { return next.values[row]; });
  std::ranges::replace(ends, kNever, kMissing);
  std::vector<std::string> inputs;
  time.collect_stored(inputs);
  if (inputs != std::vector{order.name}) {
    warnings.push_back(
        {WarningKind::data_preparation,
         fmt::format("The failures' times are in \"{}\", so in {} each life ends at its last row.",
                     order.name, time.to_string())});
    for (std::size_t life = 0; life < ends.size(); ++life)
      ends[life] = is_missing(ends[life]) ? kMissing : last_times[life];
    return ends;
  }
  const Table failures{.share = {.rows = ends.size()}, .columns = {order.with({ends.begin(), ends.end()})}};
  ComputedColumns computed;
  const std::span<const double> counted = evaluate(time, failures, computed);
  return {counted.begin(), counted.end()};
}

std::string how_tools_ended(const Problem& problem, const Expression* limit, const LifeLeft& left,
                            const std::vector<double>& failed, std::int64_t later_rows) {
  const std::string all =
      problem.several_lives ? fmt::format("{} lives", failed.size()) : counted(std::ssize(failed), "tool");
  const std::string ends = fmt::format("{} of {}", std::ranges::count(failed, 1), all);
  const auto censored = std::ranges::count(failed, 0);
  const bool has_failures = !problem.roles.event.empty() || problem.roles.has_failure_times;
  if (limit != nullptr) {
    return fmt::format("{} reach {}{}, and {} censored. Left out {} after that.", ends, limit->to_string(),
                       has_failures ? " or fail" : "",
                       censored == 1 ? "1 is" : fmt::format("{} are", censored), counted(later_rows, "row"));
  }
  if (left.given()) return message("Assuming that all {} fail at the times given by [[remaining]].", all);
  if (!has_failures)
    return message(
        "Assuming that {} failed at the last row. If some were removed while still working, mark them with "
        "[[event]].",
        failed.size() == 1 ? "the tool" : "all " + all);
  return fmt::format("{} {}, and {} {}.", ends, problem.several_lives ? "ended in a failure" : "failed",
                     censored, problem.several_lives ? "did not" : "came off still working");
}

}  // namespace

Warnings add_remaining(const Communicator& comm, const Problem& problem, const Expression& call,
                       const Lives& lives, const LifeLeft& left, Table& table) {
  const Column& tools = lives.names;
  ComputedColumns computed;
  const std::span<const double> times = evaluate(*call.argument("t"), table, computed);
  const auto time_of = [&](std::size_t row) { return times[row]; };
  std::vector<double> ends = most_by_tool(comm, tools, time_of);
  const Expression* limit = call.argument("until");
  std::vector<double> failed(ends.size(), limit == nullptr ? 1 : 0);
  Warnings warnings;
  if (left.given()) {
    if (limit != nullptr)
      throw input_error(
          "[[remaining]] is not needed, since {} already shows which tools are still running. Leave it out.",
          call.to_string());
    const std::vector<double> lefts = lives_left(comm, problem, table, lives, left, times, ends);
    for (std::size_t life = 0; life < ends.size(); ++life)
      ends[life] += lives.is_last(life) ? lefts[lives.tools[life]] : 0;
  } else if (problem.roles.has_failure_times) {
    const std::vector<double> at =
        failure_times(comm, table, problem.roles, *call.argument("t"), lives, ends, warnings);
    for (std::size_t life = 0; life < ends.size(); ++life) {
      failed[life] = is_missing(at[life]) ? 0 : 1;
      if (!is_missing(at[life])) ends[life] = at[life];
    }
  } else if (const Column* events = problem.roles.event.empty() ? nullptr : table.find(problem.roles.event)) {
    const std::vector<std::int64_t> marks = count_marks(comm, *events, lives);
    std::ranges::transform(marks, failed.begin(), [](std::int64_t count) { return count > 0 ? 1 : 0; });
    if (lives.are_several())
      warnings.push_back({WarningKind::data_preparation, how_logs_go_on(problem, lives, marks)});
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
  warnings.push_back(
      {WarningKind::data_preparation, how_tools_ended(problem, limit, left, failed, comm.sum(later_rows))});
  return warnings;
}

}  // namespace wearcast
