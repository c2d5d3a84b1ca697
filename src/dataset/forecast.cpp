#include "wearcast/dataset/forecast.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "watched_signals.hpp"
#include "wearcast/core/error.hpp"
#include "wearcast/core/names.hpp"
#include "wearcast/dataset/by_tool.hpp"
#include "wearcast/dataset/tools.hpp"

namespace wearcast {
namespace {

constexpr std::array kNamesOfTimes{"date", "time", "datetime", "timestamp"};

/// A column of numbers that is named like a time, or "". It must run one way in each tool, which a duration
/// would not.
std::string counting_clock(const Communicator& comm, const DataFiles& files, const Table& table,
                           const Roles& roles) {
  for (const char* usual : kNamesOfTimes) {
    const auto position = find_name(files.column_names(), usual);
    if (!position) continue;
    const std::string& name = files.column_names()[*position];
    const OptionalColumn values = complete_numbers(comm, table, name);
    if (!values || table.column(name).time) continue;
    const Buffer<double> steps = steps_by_tool(comm, required_tools(comm, table, roles), *values);
    const bool rises = comm.sum(std::ranges::count_if(steps, [](double step) { return step > 0; })) > 0;
    const bool falls = comm.sum(std::ranges::count_if(steps, [](double step) { return step < 0; })) > 0;
    if (rises != falls) return name;
  }
  return "";
}

void check_signals(const Communicator& comm, const Table& table, const Problem& problem) {
  const std::vector<std::string> signals = problem.signals();
  for (const std::string& name : signals) {
    const Column& column = table.column(name);
    if (column.is_text || column.time)
      throw input_error("\"{}\" holds {}, and only numbers can be forecast.", name,
                        column.time ? "times" : "text");
    if (comm.sum(std::int64_t{std::ranges::all_of(column.values, is_missing) ? 0 : 1}) == 0)
      throw input_error("\"{}\" is empty, so it cannot be forecast. Take it out of the formula's left side.",
                        name);
  }
  if (problem.outputs() > kMostForecastOutputs) {
    throw input_error("{} of {} each exceed the limit of {}. Forecast fewer signals, or lower [[horizon]].",
                      counted(std::ssize(signals), "signal"),
                      counted(static_cast<std::int64_t>(problem.horizon), "step"),
                      counted(kMostForecastOutputs, "output"));
  }
}

}  // namespace

bool has_repeated_times(const Communicator& comm, const Table& table, const Roles& roles) {
  const OptionalColumn order = order_of(comm, table, roles);
  if (!order) return false;
  const Buffer<double> steps = steps_by_tool(comm, tools_of(comm, table, roles), *order, order);
  return 4 * comm.sum(std::ranges::count(steps, 0)) >= table.share.total_rows;
}

void check_times_differ(const Communicator& comm, const Table& table, const Roles& roles) {
  if (!has_repeated_times(comm, table, roles)) return;
  throw input_error(
      "Many rows have the same \"{}\" as another row. Name the column that tells the tools apart with "
      "[[group]], or write [[group none]] if all rows are one series. A log of names and values needs "
      "[[pivot NAME,VALUE]].",
      roles.order);
}

void request_possible_orders(std::vector<ColumnRequest>& requests, const DataFiles& files,
                             const Roles& roles) {
  if (!roles.order.empty()) return;
  for (const char* name : kNamesOfTimes) {
    if (const auto position = find_name(files.column_names(), name))
      request_column(requests, {.name = files.column_names()[*position], .required = false});
  }
}

Warnings settle_signals(const Communicator& comm, const DataFiles& files, const Table& table,
                        std::span<const std::string> also_reserved, Problem& problem) {
  Roles& roles = problem.roles;
  std::vector<std::string> texts;
  std::vector<std::string> times;
  for (const Column& column : table.columns) {
    if (column.is_text || column.time) (column.time ? times : texts).push_back(column.name);
  }
  Warnings notes;
  if (roles.order.empty()) {
    const bool has_dates = times.size() == 1 && table.column(times[0]).time.clock != Clock::time_of_day;
    roles.order = has_dates ? times[0] : counting_clock(comm, files, table, roles);
    notes.push_back({WarningKind::data_preparation,
                     roles.order.empty() ? message("The rows are assumed to be in order of time, oldest "
                                                   "first. If they are not, add [[order]].")
                                         : fmt::format("The rows are ordered by \"{}\".", roles.order)});
  }
  if (roles.group.empty() && !roles.one_series && table.files.size() < 2) {
    roles.one_series = true;
    check_times_differ(comm, table, roles);
    notes.push_back(
        {WarningKind::data_preparation,
         message("All rows are treated as one series. If they come from several tools, add [[group]].")});
  }
  std::vector<std::string> reserved = reserved_columns(files, roles, also_reserved);
  reserved.insert(reserved.end(), times.begin(), times.end());
  if (problem.task == Task::anomaly) {
    std::ranges::move(settle_watched_signals(comm, files, table, std::move(reserved), texts, problem),
                      std::back_inserter(notes));
    return notes;
  }
  problem.terms = expand_forecast_formula(parse_formula(problem.formula, Task::forecast),
                                          files.column_names(), reserved, texts, files.first_path());
  check_signals(comm, table, problem);
  return notes;
}

const Buffer<double>& held_values(const Problem& problem, const Table& table, std::size_t signal) {
  return table.column(problem.terms.features[signal].column_name()).values;
}

std::optional<Warning> uneven_steps_warning(const Problem& problem) {
  const std::optional<SamplingSteps>& steps = problem.sampling;
  if (problem.task != Task::forecast || !steps || steps->most <= 1.5 * steps->least) return std::nullopt;
  return Warning{WarningKind::data_preparation,
                 message("Warning: the time between rows varies from {:.4g} to {:.4g} in \"{}\", but each "
                         "step of a forecast is one row. For steps of a fixed length, add [[resample STEP]].",
                         steps->least, steps->most, problem.roles.order)};
}

std::vector<double> signal_scales(const Communicator& comm, const Problem& problem, const Table& table,
                                  const RowMask& rows) {
  const std::vector<std::string> signals = problem.signals();
  std::vector<double> scales;
  for (const std::string& name : signals) {
    const Moments seen = moments(comm, table.column(name).values, rows);
    const double spread = std::sqrt(seen.squares / static_cast<double>(seen.count));
    scales.push_back(signals.size() > 1 && seen.minimum < seen.maximum && std::isnormal(spread) ? spread : 1);
  }
  return scales;
}

}  // namespace wearcast
