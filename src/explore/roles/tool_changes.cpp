// Finds tools that are told apart only by their wear falling back.

#include <algorithm>
#include <array>
#include <cmath>

#include "roles/column_names.hpp"
#include "wearcast/core/names.hpp"
#include "wearcast/dataset/by_tool.hpp"
#include "wearcast/dataset/resets.hpp"
#include "wearcast/dataset/tools.hpp"
#include "wearcast/explore/guesses.hpp"
#include "wearcast/io/cells.hpp"

namespace wearcast {
namespace {

/// How a column moves, where each fall by more than some amount is taken for a change of tools.
struct Sawtooth {
  std::int64_t measured = 0;
  std::int64_t resets = 0;
  /// The resets that end in the lower half of the range, and those by over a third of it.
  std::int64_t to_low = 0;
  std::int64_t deep = 0;
  /// The other falls of over half that amount.
  std::int64_t close = 0;
  /// The rises by over half of the range. A wrong reading jumps up as far as it falls, and wear does not.
  std::int64_t jumps = 0;
  /// The sum of the resets, and that of all other steps.
  double fallen = 0;
  double risen = 0;

  bool is_wear(std::int64_t logs) const {
    constexpr std::int64_t kFewestRowsOfTool = 3;
    return 4 * close <= resets && 10 * to_low >= 9 * resets && 2 * deep >= resets && 2 * jumps < resets &&
           2 * risen >= fallen && kFewestRowsOfTool * (resets + logs) <= measured;
  }
};

Sawtooth measure_sawtooth(const Communicator& comm, std::span<const double> wear,
                          std::span<const double> before, double lowest, double range, double least_fall) {
  Sawtooth found;
  ExactSum fallen;
  ExactSum risen;
  for (std::size_t row = 0; row < wear.size(); ++row) {
    found.measured += is_missing(wear[row]) ? 0 : 1;
    const double fall = before[row] - wear[row];
    if (fall > least_fall) {
      ++found.resets;
      found.to_low += wear[row] < lowest + range / 2 ? 1 : 0;
      found.deep += fall > range / 3 ? 1 : 0;
      fallen.add(fall);
    } else if (!is_missing(fall)) {
      found.close += fall > least_fall / 2 ? 1 : 0;
      found.jumps += -fall > range / 2 ? 1 : 0;
      risen.add(-fall);
    }
  }
  for (std::int64_t* count :
       {&found.measured, &found.resets, &found.to_low, &found.deep, &found.close, &found.jumps})
    *count = comm.sum(*count);
  found.fallen = comm.sum(fallen);
  found.risen = comm.sum(risen);
  return found;
}

/// The least fall that stands out from a wear's noise, or nothing if the column does not move as wear does.
std::optional<double> fall_at_changes(const Communicator& comm, const Series& logs, std::int64_t log_count,
                                      const Column& wear) {
  std::array<double, 2> ends{-kNever, -kNever};
  for (const double value : wear.values) ends = {std::max(ends[0], -value), std::max(ends[1], value)};
  comm.max(ends);
  const double range = ends[1] + ends[0];
  if (range <= 0 || range == kNever) return std::nullopt;
  const Buffer<double> before = values_before(logs, wear.values);
  const std::int64_t fewest_resets = outcome_named(wear.name) == Outcome::wear ? 1 : 2;
  // The lowest threshold comes first, since it also finds the tools that broke early.
  for (const double share : {0.1, 0.2, 0.3, 0.4}) {
    const double least = io::parse_cell(fmt::format("{:.1e}", share * range), io::Decimal::point).value;
    const Sawtooth found = measure_sawtooth(comm, wear.values, before, -ends[0], range, least);
    if (found.resets >= fewest_resets && found.is_wear(log_count)) return least;
  }
  return std::nullopt;
}

/// A column such as cut, which rises and starts again about as often as the wear falls back, or null. Where
/// the wear has gaps, only such a column shows the very row in which a tool begins.
const Column* age_beside(const Communicator& comm, const Series& logs, std::int64_t log_count,
                         const Table& table, const Column& wear, double least_fall) {
  if (comm.sum(std::ranges::count_if(wear.values, is_missing)) == 0) return nullptr;
  const std::int64_t resets =
      measure_sawtooth(comm, wear.values, values_before(logs, wear.values), 0, 0, least_fall).resets;
  for (const Column& column : table.columns) {
    const bool is_named = NameWords(column.name)
                              .has({"cut", "cuts", "pass", "hole", "part", "cycle", "cycles", "run", "age",
                                    "t", "time", "hours", "minutes", "seconds"});
    if (!is_named || column.time || column.name.find(',') != std::string::npos ||
        !complete_numbers(comm, table, column.name))
      continue;
    const Buffer<double> before = values_before(logs, column.values);
    std::array<std::int64_t, 2> falls{};
    for (std::size_t row = 0; row < before.size(); ++row) {
      if (column.values[row] < before[row]) ++falls[column.values[row] < before[row] / 2 ? 0 : 1];
    }
    comm.sum(falls);
    const auto [restarts, other_falls] = falls;
    // A tool that was never measured shows no reset.
    if (other_falls == 0 && restarts >= resets && restarts <= 2 * resets + log_count) return &column;
  }
  return nullptr;
}

}  // namespace

std::optional<Guess> guess_tool_changes(const Communicator& comm, const Guesses& guesses, Roles& roles,
                                        Table& table) {
  const auto is_machine = [](const std::string& name) { return NameWords(name).is({"machine"}); };
  if (roles.one_series || roles.has_failure_times || !roles.event.empty() ||
      !std::ranges::all_of(roles.group, is_machine))
    return std::nullopt;
  std::vector<std::string> candidates;
  if (!guesses.formula.empty()) {
    if (const Expression label = parse_formula(guesses.formula).label; label.is_column())
      candidates.push_back(label.name);
  }
  std::ranges::copy_if(table.names(), std::back_inserter(candidates), [&](const std::string& name) {
    return outcome_named(name) == Outcome::wear && !find_name(candidates, name);
  });
  if (candidates.empty()) return std::nullopt;

  constexpr std::size_t kMostCandidates = 6;
  const Column logs = tools_of(comm, table, roles);
  const Column* order = table.find(roles.order);
  const bool has_dates = order != nullptr && order->time && order->time.clock != Clock::time_of_day;
  const Series series(comm, logs.values, logs.levels.size(),
                      has_dates ? complete_numbers(comm, table, roles.order) : std::nullopt);
  for (const std::string& name : std::span(candidates).first(std::min(candidates.size(), kMostCandidates))) {
    const Column& wear = table.column(name);
    // A list of group columns could not name one with a comma.
    if (wear.is_text || wear.time || has_role(roles, wear.name) || wear.name.find(',') != std::string::npos)
      continue;
    const std::optional<double> fall = fall_at_changes(comm, series, std::ssize(logs.levels), wear);
    if (!fall) continue;
    const Column* age = age_beside(comm, series, std::ssize(logs.levels), table, wear, *fall);
    const Resets resets = age != nullptr ? Resets{age->name} : Resets{wear.name, fall};
    Guess guess{
        "group", resets.name(),
        fmt::format("because \"{}\" rises in small steps and then falls back by more than {}, as wear "
                    "does when a tool is changed{}",
                    wear.name, *fall,
                    age != nullptr ? fmt::format(", and \"{}\" starts again with it", age->name) : "")};
    roles.group.push_back(resets.name());
    table.columns.push_back(tools_by_resets(comm, table, roles, resets));
    return guess;
  }
  return std::nullopt;
}

}  // namespace wearcast
