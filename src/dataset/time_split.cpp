#include "time_split.hpp"

#include <algorithm>

#include "wearcast/core/error.hpp"
#include "wearcast/dataset/by_tool.hpp"
#include "wearcast/dataset/preparation.hpp"
#include "wearcast/table/quantiles.hpp"

namespace wearcast {
namespace {

/// When each row's label became known. A remaining life does so at the tool's end, and if the order is only
/// an age, the input's order is all that tells which tool came first.
Buffer<double> times_of(const Communicator& comm, const Dataset& data) {
  const auto& [problem, table, labels] = data;
  Buffer<double> times(table.share.rows);
  const bool by_tool = problem.remaining() != nullptr;
  const bool by_place = problem.roles.order.empty() || (by_tool && problem.latest_start);
  if (by_place) {
    for (std::size_t row = 0; row < times.size(); ++row)
      times[row] = static_cast<double>(table.share.first_row + static_cast<std::int64_t>(row));
  } else if (table.column(problem.roles.order).time.clock == Clock::time_of_day) {
    throw input_error("[[split-by time]] needs dates, and \"{}\" has only times of day.",
                      problem.roles.order);
  } else {
    ComputedColumns none;
    std::ranges::copy(evaluate({.name = problem.roles.order}, table, none), times.begin());
  }
  if (!by_tool) return times;
  const Column tools = required_tools(comm, table, problem.roles);
  // Of tools that are sorted by age, the last rows stand in the order of the lives.
  const auto time_of = [&](std::size_t row) { return times[row]; };
  const std::vector<double> ends =
      by_place ? least_by_tool(comm, tools, time_of) : most_by_tool(comm, tools, time_of);
  for (std::size_t row = 0; row < times.size(); ++row) times[row] = of_row(ends, tools, row);
  return times;
}

}  // namespace

void split_by_time(const Communicator& comm, const Dataset& data, const RowMask& rows,
                   const SplitOptions& options, Split& split) {
  const Buffer<double> times = times_of(comm, data);
  comm.together([&] {
    for (std::size_t row = 0; row < rows.size(); ++row) {
      if (rows[row] == 0 || !is_missing(times[row])) continue;
      throw input_error("{}, column \"{}\": the cell is empty, so the row cannot be assigned to a fold.",
                        data.table.locate(row), data.problem.roles.order);
    }
  });
  const std::int64_t folds =
      options.train_ratio ? 1 : std::min<std::int64_t>(options.folds.value_or(5), kMostFolds + 1);
  const double rest = 1 - options.test_fraction.value_or(0);
  // A forecast from a short past would favour the simplest models, so the first fold has half the rows.
  const std::int64_t first = data.problem.task == Task::forecast ? folds : 1;
  std::vector<double> shares;
  for (std::int64_t fold = 1; fold <= folds; ++fold) {
    shares.push_back(rest * options.train_ratio.value_or(static_cast<double>(first + fold - 1) /
                                                         static_cast<double>(first + folds)));
    split.folds.push_back({.name = std::to_string(fold)});
  }
  shares.push_back(rest);
  // Rows of one time stay together.
  const std::vector<double> cuts = quantiles(comm, read_from(times), rows, shares);
  std::vector<std::int64_t> counts(cuts.size() + 1);
  for (std::size_t row = 0; row < rows.size(); ++row) {
    if (rows[row] == 0) continue;
    const auto stretch = std::ranges::lower_bound(cuts, times[row]) - cuts.begin();
    ++counts[static_cast<std::size_t>(stretch)];
    split.parts[row] = stretch == 0      ? Split::kTrainingOnly
                       : stretch > folds ? Split::kTest
                                         : static_cast<double>(stretch - 1);
  }
  comm.sum(counts);
  if (std::count(counts.begin(), counts.end() - 1, 0) > 0) {
    throw input_error(
        "[[split-by time]] cannot divide the rows into {} periods, as too many rows have the same{}. Use "
        "fewer [[folds]].",
        folds + 1, data.problem.remaining() != nullptr ? " tool" : "");
  }
}

}  // namespace wearcast
