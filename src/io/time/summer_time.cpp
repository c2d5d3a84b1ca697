#include "time/summer_time.hpp"

#include <algorithm>
#include <map>
#include <unordered_map>

#include "cells/fault.hpp"
#include "wearcast/core/error.hpp"

namespace wearcast::io {
namespace {

struct Steps {
  std::int64_t forward = 0;
  std::int64_t back = 0;
  /// Steps of over a minute, which a late row does not explain.
  std::int64_t far_forward = 0;
  std::int64_t far_back = 0;

  /// Adds later rows, and the step to the first of them.
  void add(const Steps& later, double step) {
    forward += later.forward + (step > 0 ? 1 : 0);
    back += later.back + (step < 0 ? 1 : 0);
    far_forward += later.far_forward + (step > kLateSeconds ? 1 : 0);
    far_back += later.far_back + (step < -kLateSeconds ? 1 : 0);
  }
};

/// Successive rows of one tool in one file, or a single row whose time is repeated.
struct ClockRun {
  std::uint64_t tool = 0;
  std::int64_t file = 0;
  /// The first row, counted in the whole table.
  std::int64_t row = 0;
  std::int64_t rows = 0;
  Steps steps;
  ZonedTime first;
  double last = kMissing;
};

/// Adds `next` to the run if both can be one.
bool extend(ClockRun& run, const ClockRun& next) {
  if (run.file != next.file || run.first.is_repeated() || next.first.is_repeated()) return false;
  run.rows += next.rows;
  run.steps.add(next.steps, next.first.seconds - run.last);
  run.last = next.last;
  return true;
}

void add_run(const ClockRun& run, std::vector<ClockRun>& runs) {
  if (runs.empty() || !extend(runs.back(), run)) runs.push_back(run);
}

/// A log may have its newest rows first. Returns whether the rows are in either order, but for a few steps.
bool put_oldest_first(std::vector<ClockRun>& runs) {
  Steps steps;
  for (std::size_t i = 0; i < runs.size(); ++i)
    steps.add(runs[i].steps, i > 0 ? runs[i].first.seconds - runs[i - 1].last : 0);
  if (steps.back > steps.forward) {
    std::ranges::reverse(runs);
    for (ClockRun& run : runs) std::swap(run.first.seconds, run.last);
  }
  return std::min(steps.far_back, steps.far_forward) <=
         std::max<std::int64_t>(1, (steps.back + steps.forward) / 10);
}

/// Sets the repeated times of one tool that are in this share. Returns the first that is out of order.
Fault place_runs(std::vector<ClockRun> runs, const Share& share, Column& column) {
  constexpr double kHourSeconds = 3600;
  const bool is_in_order = put_oldest_first(runs);
  Fault fault;
  ToolProgress tool;
  for (const ClockRun& run : runs) {
    const bool is_repeated = run.first.is_repeated();
    // Such a step back starts another tool, which no column names.
    if (run.first.seconds + run.first.shift < tool.latest - kHourSeconds) tool = {};
    const double start = is_repeated ? place_repeated(run.first, tool) : run.first.seconds;
    if (is_repeated && run.row >= share.first_row && run.row < share.end_row()) {
      const auto row = static_cast<std::size_t>(run.row - share.first_row);
      column.values[row] = start;
      if (!is_in_order || start < tool.latest - kLateSeconds) {
        fault.merge(
            {row,
             fmt::format(", column \"{}\": the time is in the hour that repeats when summer time ends. {}",
                         column.name, spell_options(kPassesMixed))});
      }
    }
    if (tool.rows == 0) tool.first = start;
    tool.rows += run.rows;
    tool.latest = is_repeated ? std::fmax(tool.latest, start) : run.last;
  }
  return fault;
}

}  // namespace

void convert_to_utc(const Communicator& comm, const Table& table, const ToolKeys& tools, const TimeZone& zone,
                    Column& column) {
  check_passes_apart(comm, table, tools, zone, column);
  std::unordered_map<std::uint64_t, std::vector<ClockRun>> own;
  Fault skipped;
  std::int64_t repeated = 0;
  for (std::size_t row = 0; row < table.share.rows && !skipped; ++row) {
    double& value = column.values[row];
    if (is_missing(value)) continue;
    const ZonedTime time = zone.at(value);
    if (is_missing(time.seconds))
      skipped =
          FirstCell{row, in_quotes(column.spell(value))}.fault(column.name, zone.complaint_about_skipped());
    value = time.seconds;
    repeated += time.is_repeated() ? 1 : 0;
    const std::uint64_t tool = tools.of(row);
    add_run({tool,
             static_cast<std::int64_t>(table.file_of(row)),
             table.share.first_row + static_cast<std::int64_t>(row),
             1,
             {},
             time,
             value},
            own[tool]);
  }
  throw_first(comm, table, skipped);
  column.time = {Clock::utc, std::max(column.time.digits, 0)};
  if (comm.sum(repeated) == 0) return;

  std::vector<ClockRun> flat;
  for (const auto& [tool, runs] : own) flat.insert(flat.end(), runs.begin(), runs.end());
  std::map<std::uint64_t, std::vector<ClockRun>> all;
  for (const ClockRun& run : comm.concatenate(flat)) add_run(run, all[run.tool]);
  Fault disorder;
  for (auto& [tool, runs] : all) disorder.merge(place_runs(std::move(runs), table.share, column));
  throw_first(comm, table, disorder);
}

}  // namespace wearcast::io
