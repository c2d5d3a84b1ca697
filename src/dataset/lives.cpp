#include "wearcast/dataset/lives.hpp"

#include <algorithm>
#include <utility>

#include "wearcast/core/error.hpp"
#include "wearcast/core/format.hpp"
#include "wearcast/dataset/by_tool.hpp"
#include "wearcast/dataset/labels.hpp"
#include "wearcast/table/series.hpp"

namespace wearcast {
namespace {

/// Replaces each event by the number of its life, from 0.
class LifeCounter final : public RowState {
 public:
  void take(std::span<double> values) override {
    for (double& value : values) value = life_ += tracker_.starts_new_life(value) ? 1 : 0;
  }
  std::vector<double> save() const override { return {life_, static_cast<double>(tracker_.state)}; }
  void restore(std::span<const double> saved) override {
    life_ = saved.empty() ? 0 : saved[0];
    tracker_ = {static_cast<FailureTracker::State>(saved.empty() ? 0 : static_cast<int>(saved[1]))};
  }

 private:
  FailureTracker tracker_;
  double life_ = 0;
};

Buffer<double> number_lives(const Communicator& comm, const Column& tools, std::span<const double> events,
                            OptionalColumn order) {
  const Series series(comm, tools.values, tools.levels.size(), order);
  Buffer<double> numbers = series.arrange(events);
  LifeCounter counter;
  series.scan(counter, numbers);
  return series.put_back(std::move(numbers));
}

/// `numbers` counts each tool's lives from 0.
Lives name_lives(const Communicator& comm, Column tools, Buffer<double> numbers) {
  const std::vector<double> lasts = most_by_tool(comm, tools, [&](std::size_t row) { return numbers[row]; });
  Lives lives{{.is_text = true}};
  std::vector<double> firsts;
  for (std::size_t tool = 0; tool < lasts.size(); ++tool) {
    firsts.push_back(static_cast<double>(lives.tools.size()));
    const std::string& name = tools.levels[tool];
    for (std::int64_t life = 0; life <= static_cast<std::int64_t>(lasts[tool]); ++life) {
      lives.names.levels.push_back(life == 0 ? name : fmt::format("{}#{}", name, life + 1));
      lives.tools.push_back(tool);
    }
  }
  for (std::size_t row = 0; row < numbers.size(); ++row) numbers[row] += of_row(firsts, tools, row);
  lives.names.values = std::move(numbers);
  lives.tools_by_row = std::move(tools);
  return lives;
}

/// `steps` are those of the order within each tool, in the input's order.
struct Order {
  std::span<const double> values;
  Buffer<double> steps;
};

/// Each tool's rows, divided wherever the order falls.
Lives rising_runs(const Communicator& comm, const Column& tools, const Order& order) {
  Buffer<double> falls = order.steps;
  for (double& step : falls) step = step < 0 ? 1 : 0;
  return name_lives(comm, tools,
                    sums_by_tool(Series(comm, tools.values, tools.levels.size(), std::nullopt), falls));
}

/// The rows of a tool that have the same next failure are one life.
Lives lives_by_failure_times(const Communicator& comm, const Column& tools, Buffer<double> times) {
  std::ranges::replace_if(times, is_missing, std::numeric_limits<double>::max());
  const Series series(comm, tools.values, tools.levels.size(), times);
  Buffer<double> starts = steps_by_tool(series, times, 1);
  for (double& step : starts) step = step > 0 ? 1 : 0;
  return name_lives(comm, tools, sums_by_tool(series, starts));
}

/// Whether the order is an age that starts again with each of the `runs`, so that sorting by it would mix
/// lives. Rows that are merely out of order do not all fall back to the very start, nor after a failure.
bool is_age_that_restarts(const Communicator& comm, const Lives& runs, const Order& order,
                          const Column* events) {
  const auto order_at = [&](std::size_t row) { return order.values[row]; };
  const std::vector<double> starts = least_by_tool(comm, runs.names, order_at);
  const std::vector<double> ends = most_by_tool(comm, runs.names, order_at);
  const std::vector<double> tool_starts = least_by_tool(comm, runs.tools_by_row, order_at);
  const std::vector<double> tool_ends = most_by_tool(comm, runs.tools_by_row, order_at);
  const std::vector<double> last_events = most_by_tool(comm, runs.names, [&](std::size_t row) {
    return events != nullptr && order_at(row) == of_row(ends, runs.names, row) ? events->values[row]
                                                                               : kMissing;
  });
  bool overlaps = false;
  bool is_exact = true;
  bool follows_failure = false;
  for (std::size_t run = 1; run < starts.size(); ++run) {
    if (runs.is_first(run)) continue;
    const double start = tool_starts[runs.tools[run]];
    if (starts[run] - start > (tool_ends[runs.tools[run]] - start) / 10) return false;
    overlaps = overlaps || ends[run] >= starts[run - 1];
    is_exact = is_exact && starts[run] == start && (starts[run - 1] == start || runs.is_first(run - 1)) &&
               ends[run] >= starts[run - 1];
    follows_failure = follows_failure || last_events[run - 1] == 1;
  }
  return overlaps && (is_exact || follows_failure);
}

/// In a log that is sorted by an age, or has its newest rows first, a tool's first age comes again.
void check_one_start(const Communicator& comm, const Column& tools, const Order& order) {
  const std::vector<double> starts =
      least_by_tool(comm, tools, [&](std::size_t row) { return order.values[row]; });
  RowMask begins(order.steps.size());
  for (std::size_t row = 0; row < begins.size(); ++row)
    begins[row] = order.values[row] == of_row(starts, tools, row) && order.steps[row] != 0 ? 1 : 0;
  const std::vector<std::int64_t> counts = count_codes(comm, tools.values, begins, starts.size());
  const auto tool = static_cast<std::size_t>(
      std::ranges::find_if(counts, [](std::int64_t count) { return count > 1; }) - counts.begin());
  if (tool == counts.size()) return;
  throw input_error(
      "The log has several failures, and the order of tool {} starts at {:g} more than once, so its lives "
      "cannot be told apart. Put the rows in the order of time, oldest first, or name a column of timestamps "
      "with [[order]].",
      tools.levels[tool], starts[tool]);
}

}  // namespace

bool FailureTracker::starts_new_life(double event) {
  using enum State;
  const bool from_first_row = state == no_rows || state == failed_from_first_row;
  // Where all of a tool's rows are marked, an empty cell is a gap. Elsewhere it means that nothing failed.
  const bool is_marked = event == 1 || (is_missing(event) && state == failed_from_first_row);
  const State before = std::exchange(state, !is_marked       ? working
                                            : from_first_row ? failed_from_first_row
                                                             : failed);
  return !is_marked && (before == failed || before == failed_from_first_row);
}

std::optional<double> latest_start_of_new_tools(std::vector<double> starts, std::span<const double> ends) {
  std::vector<double> spans(starts.size());
  std::ranges::transform(ends, starts, spans.begin(), std::minus());
  std::ranges::sort(starts);
  std::ranges::sort(spans);
  const double span = spans[spans.size() / 2];
  const double late = starts[starts.size() - 1 - starts.size() / 4];
  if (late - starts[starts.size() / 4] > span / 4 || std::abs(late) > span) return std::nullopt;
  return late + span / 20;
}

std::span<const double> ages_of(const Problem& problem, const Table& table) {
  const Column* order = problem.latest_start ? table.find(problem.roles.order) : nullptr;
  return order != nullptr && !order->is_text ? order->values : std::span<const double>();
}

Lives find_lives(const Communicator& comm, const Table& table, const Problem& problem, const Column& tools,
                 OptionalColumn order) {
  const Column* events = problem.failures_end_lives() ? table.find(problem.roles.event) : nullptr;
  comm.together([&] {
    for (std::size_t row = 0; events != nullptr && row < table.share.rows; ++row) {
      if (!is_missing(events->values[row])) check_event(table, problem.roles, row, events->values[row]);
    }
  });
  const Column* times = problem.roles.has_failure_times ? table.find(kNextFailure) : nullptr;
  const auto split_at_failures = [&](const Column& logs, OptionalColumn by) {
    if (times != nullptr) return lives_by_failure_times(comm, logs, times->values);
    return name_lives(comm, logs,
                      events != nullptr ? number_lives(comm, logs, events->values, by)
                                        : Buffer<double>(table.share.rows, 0.0));
  };
  if (!order || !first_fall(comm, tools, *order)) return split_at_failures(tools, std::nullopt);
  const Order given{*order, steps_by_tool(comm, tools, *order)};
  const std::int64_t falls =
      comm.sum(std::ranges::count_if(given.steps, [](double step) { return step < 0; }));
  // Shuffled rows fall at every other step, and so many runs are not worth naming.
  if (3 * falls < table.share.total_rows) {
    if (const Lives runs = rising_runs(comm, tools, given); is_age_that_restarts(comm, runs, given, events)) {
      if (times != nullptr) {
        throw input_error(
            "\"{}\" starts again within a tool, so a failure's time does not tell which life it ends. Name a "
            "column of timestamps with [[order]], or add the column that tells the lives apart to [[group]].",
            problem.roles.order);
      }
      Buffer<double> numbers = split_at_failures(runs.names, std::nullopt).names.values;
      const std::vector<double> firsts =
          least_by_tool(comm, tools, [&](std::size_t row) { return numbers[row]; });
      for (std::size_t row = 0; row < numbers.size(); ++row) numbers[row] -= of_row(firsts, tools, row);
      return name_lives(comm, tools, std::move(numbers));
    }
  }
  Lives lives = split_at_failures(tools, order);
  if (lives.are_several()) check_one_start(comm, tools, given);
  return lives;
}

}  // namespace wearcast
