// Finding a change to or from summer time in a log's local times.

#include <algorithm>
#include <array>
#include <map>
#include <tuple>

#include "cells/fault.hpp"
#include "time/summer_time.hpp"
#include "wearcast/core/error.hpp"

namespace wearcast::io {
namespace {

constexpr double kMinute = 60;
constexpr double kHour = 3600;
constexpr double kDay = 24 * kHour;
/// The hours before and after a change that show how a tool usually logs.
constexpr double kHoursAround = 4;
constexpr std::array kUsualZones{"Europe/Berlin",    "Europe/London",       "Europe/Helsinki",
                                 "America/New_York", "America/Mexico_City", "Australia/Sydney",
                                 "Pacific/Auckland"};

double hour_of(double seconds) { return std::floor(seconds / kHour) * kHour; }

/// An hour that some zone's clocks show twice, or not at all.
struct Change {
  double hour = 0;
  bool repeats = false;
  /// The first zone with this change.
  std::size_t zone = 0;

  bool covers(double time) const { return hour_of(time) == hour; }
  auto operator<=>(const Change&) const = default;
};

std::vector<TimeZone> usual_zones() {
  std::vector<TimeZone> zones;
  for (const char* name : kUsualZones) {
    if (const auto zone = TimeZone::find(name)) zones.push_back(*zone);
  }
  return zones;
}

/// Clocks change at night, so the search is from one noon to the next.
double noon_before(double time) { return std::floor(time / kDay - 0.5) * kDay + kDay / 2; }

std::vector<Change> changes_after(double noon, std::span<const TimeZone> zones) {
  std::vector<Change> changes;
  for (std::size_t zone = 0; zone < zones.size(); ++zone) {
    if (zones[zone].at(noon + kDay).seconds - zones[zone].at(noon).seconds == kDay) continue;
    for (int hours = 0; hours < 24; ++hours) {
      const double hour = noon + hours * kHour;
      const ZonedTime time = zones[zone].at(hour);
      if ((time.is_repeated() || is_missing(time.seconds)) &&
          std::ranges::count(changes, hour, &Change::hour) == 0)
        changes.push_back({hour, time.is_repeated(), zone});
    }
  }
  return changes;
}

/// Successive rows of one tool within one minute, near a change.
struct Run {
  Change change;
  std::uint64_t tool = 0;
  /// The first row, counted in the whole table.
  std::int64_t row = 0;
  double first = 0;
  double last = 0;
  /// Hashes of all cells of the first and the last row.
  std::uint64_t first_hash = 0;
  std::uint64_t last_hash = 0;
  /// A row that was merely written twice counts once.
  std::int64_t rows = 1;

  double minute() const { return std::floor(first / kMinute) * kMinute; }
};

/// One tool's rows near a change, in the table's order.
using Log = std::vector<Run>;
using Logs = std::map<std::uint64_t, Log>;

void add_run(const Run& run, std::map<Change, Logs>& all) {
  Log& log = all[run.change][run.tool];
  if (log.empty() || log.back().minute() != run.minute()) return log.push_back(run);
  log.back().rows += run.rows - (log.back().last_hash == run.first_hash ? 1 : 0);
  log.back().last = run.last;
  log.back().last_hash = run.last_hash;
}

/// Collective.
std::map<Change, Logs> logs_near_changes(const Communicator& comm, const Table& table, const ToolKeys& tools,
                                         const Column& column, std::span<const TimeZone> zones) {
  std::vector<const Column*> columns;
  columns.reserve(table.columns.size());
  for (const Column& one : table.columns) columns.push_back(&one);
  const ToolKeys cells(columns);
  std::map<double, std::vector<Change>> by_night;
  std::map<Change, Logs> logs;
  for (std::size_t row = 0; row < table.share.rows; ++row) {
    const double time = column.values[row];
    if (is_missing(time)) continue;
    const auto [night, is_new] = by_night.try_emplace(noon_before(time));
    if (is_new) night->second = changes_after(night->first, zones);
    for (const Change& change : night->second) {
      if (std::abs(hour_of(time) - change.hour) > kHoursAround * kHour) continue;
      const std::uint64_t hash = cells.of(row);
      add_run({change, tools.of(row), table.share.first_row + static_cast<std::int64_t>(row), time, time,
               hash, hash},
              logs);
    }
  }
  std::vector<Run> own;
  for (const auto& [change, of_tools] : logs) {
    for (const auto& [tool, log] : of_tools) own.insert(own.end(), log.begin(), log.end());
  }
  logs.clear();
  for (const Run& run : comm.concatenate(own)) add_run(run, logs);
  return logs;
}

/// Whether the step into `log[at]` looks more like two rows that have changed places than like a second pass.
bool is_swap(const Log& log, std::size_t at, double direction) {
  const auto time = [&](std::size_t run) { return direction * log[run].minute(); };
  if ((at > 1 && time(at - 2) >= time(at)) || (at + 1 < log.size() && time(at + 1) <= time(at - 1)))
    return false;
  const auto [earliest, latest] = std::ranges::minmax(log, {}, &Run::first);
  const double span = latest.minute() - earliest.minute();
  const auto steps = static_cast<double>(log.size() - 1);
  const double back = time(at - 1) - time(at);
  return std::abs(back - span / steps) <= std::abs(kHour - back - (span + kHour) / steps);
}

/// The position of the first run that steps back within the repeated hour, or 0.
std::size_t step_back(const Log& log) {
  const auto step = [&](std::size_t at) { return log[at].minute() - log[at - 1].minute(); };
  std::size_t forward = 0;
  for (std::size_t at = 1; at < log.size(); ++at) forward += step(at) > 0 ? 1 : 0;
  // A log may have its newest rows first.
  const double direction = 2 * forward + 1 >= log.size() ? 1 : -1;
  std::vector<std::size_t> found;
  for (std::size_t at = 1; at < log.size(); ++at) {
    const Change& change = log[at].change;
    if (change.covers(log[at - 1].first) && change.covers(log[at].first) &&
        direction * step(at) < -kLateSeconds)
      found.push_back(at);
  }
  // Rows in no order at all go back and forth.
  const std::size_t against = std::min(forward, log.size() - 1 - forward);
  if (found.size() > std::max<std::size_t>(1, log.size() / 10) ||
      against > std::max<std::size_t>(1, log.size() / 4))
    return 0;
  const auto first =
      std::ranges::find_if(found, [&](std::size_t at) { return !is_swap(log, at, direction); });
  return first == found.end() ? 0 : *first;
}

/// How many rows a tool has in the repeated hour, and in the hours next to it.
struct Density {
  /// Null unless the tool logs before, in and after that hour.
  const Run* first = nullptr;
  std::int64_t rows = 0;
  bool is_doubled = false;
};

Density density_of(const Log& log) {
  // An hourly row may come a moment early.
  const auto hours_after = [](const Run& run) {
    return static_cast<int>((hour_of(run.minute() + kMinute) - run.change.hour) / kHour);
  };
  std::map<int, std::int64_t> rows;
  for (const Run& run : log) rows[hours_after(run)] += run.rows;
  const int earliest = rows.begin()->first;
  const int latest = rows.rbegin()->first;
  if (earliest >= 0 || latest <= 0 || !rows.contains(0)) return {};
  // The log may cover only a part of its first and last hours.
  std::vector<std::int64_t> usual;
  for (const int hour : {-2, -1, 1, 2}) {
    if (hour > earliest && hour < latest) usual.push_back(rows[hour]);
  }
  if (usual.size() < 2) return {};
  const auto [least, most] = std::ranges::minmax(usual);
  const std::int64_t count = rows[0];
  return {&*std::ranges::find(log, 0, hours_after), count,
          least > 0 && count > 2 * most - least && 4 * count >= 3 * (least + most) && 2 * count <= 5 * most};
}

/// The runs on both sides of the skipped hour, if the step between them is an hour longer than the others.
std::optional<std::pair<Run, Run>> step_over(Log log) {
  std::ranges::stable_sort(log, {}, &Run::minute);
  std::optional<std::pair<Run, Run>> over;
  std::vector<double> others;
  for (std::size_t at = 1; at < log.size(); ++at) {
    const double step = log[at].minute() - log[at - 1].minute();
    if (log[at - 1].first < log[at].change.hour && log[at].first > log[at].change.hour) {
      over.emplace(log[at - 1], log[at]);
    } else if (step > 0) {
      others.push_back(step);
    }
  }
  if (!over || others.size() < 2) return std::nullopt;
  // A few breaks do not count.
  std::ranges::sort(others);
  const double shortest = others[others.size() / 5];
  const double longest = others[others.size() - 1 - others.size() / 5];
  const double slack = std::clamp(longest / 2, kMinute, kHour / 2);
  const double rest = over->second.minute() - over->first.minute() - kHour;
  // Among steps that differ by much of an hour, a further hour does not show.
  const bool fits = longest - shortest <= kHour / 2 &&
                    rest >= shortest - std::max(slack, longest - shortest) &&
                    rest <= longest + std::max(slack, longest - shortest);
  return fits ? over : std::nullopt;
}

/// Keeps the earliest fault among this rank's rows.
void note(const Table& table, const Column& column, const Run& run, const std::string& text, Fault& fault) {
  if (run.row < table.share.first_row || run.row >= table.share.end_row()) return;
  fault.merge({static_cast<std::size_t>(run.row - table.share.first_row),
               fmt::format(", column \"{}\": {}", column.name, text)});
}

std::string describe_doubling(const Column& column, const Run& run) {
  return fmt::format("the hour from {} has twice as many rows as the hours around it",
                     column.spell(run.change.hour));
}

using Signs = std::vector<std::pair<Run, std::string>>;

std::string describe_step(const Column& column, const Run& from, const Run& to) {
  return fmt::format("{} follows {}", column.spell(to.first), column.spell(from.last));
}

Signs signs_of_repeat(const Column& column, const Logs& logs) {
  Signs signs;
  Signs doubled;
  std::size_t tools = 0;
  for (const auto& [tool, log] : logs) {
    const std::size_t at = step_back(log);
    const Density density = density_of(log);
    tools += density.first != nullptr ? 1 : 0;
    if (at > 0) {
      signs.emplace_back(log[at], describe_step(column, log[at - 1], log[at]));
    } else if (density.is_doubled) {
      doubled.emplace_back(*density.first, describe_doubling(column, *density.first));
    }
  }
  // In a fleet, a few tools have a busy hour by chance.
  return signs.empty() && 2 * doubled.size() >= tools ? doubled : signs;
}

Signs signs_of_skip(const Column& column, const Logs& logs) {
  Signs signs;
  for (const auto& [tool, log] : logs) {
    // Any tool's row in that hour shows that the clocks did not skip it.
    if (std::ranges::any_of(log, [](const Run& run) { return run.change.covers(run.first); })) return {};
    if (const auto step = step_over(log))
      signs.emplace_back(step->second, describe_step(column, step->first, step->second));
  }
  return signs;
}

}  // namespace

std::string zone_that_repeats(double from, double to) {
  // An order column may hold any number.
  constexpr double kYear2200 = 7.3e9;
  if (hour_of(from) != hour_of(to) || !(to > 0 && to < kYear2200)) return {};
  static const std::vector<TimeZone> zones = usual_zones();
  const auto zone =
      std::ranges::find_if(zones, [&](const TimeZone& one) { return one.at(to).is_repeated(); });
  return zone == zones.end() ? "" : zone->name();
}

void check_no_clock_change(const Communicator& comm, const Table& table, const ToolKeys& tools,
                           const Column& column) {
  const std::vector<TimeZone> zones = usual_zones();
  Fault fault;
  for (const auto& [change, logs] : logs_near_changes(comm, table, tools, column, zones)) {
    for (const auto& [run, sign] : (change.repeats ? signs_of_repeat : signs_of_skip)(column, logs)) {
      note(table, column, run,
           message("{}, just as when summer time {}. Name the clock's zone, as in [[time-zone {}]], or add "
                   "[[time-zone UTC]] if it has no summer time.",
                   sign, change.repeats ? "ends" : "begins", zones[change.zone].name()),
           fault);
    }
  }
  throw_first(comm, table, fault);
}

void check_passes_apart(const Communicator& comm, const Table& table, const ToolKeys& tools,
                        const TimeZone& zone, const Column& column) {
  Fault fault;
  for (const auto& [change, logs] : logs_near_changes(comm, table, tools, column, {&zone, 1})) {
    for (const auto& [tool, log] : logs) {
      const Density density = density_of(log);
      // Of two rows, each pass has one.
      if (!change.repeats || !density.is_doubled || density.rows <= 2 || step_back(log) > 0) continue;
      note(table, column, *density.first,
           fmt::format("{}, since it repeats when summer time ends. {}",
                       describe_doubling(column, *density.first), spell_options(kPassesMixed)),
           fault);
    }
  }
  throw_first(comm, table, fault);
}

}  // namespace wearcast::io
