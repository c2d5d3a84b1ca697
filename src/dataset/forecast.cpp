#include "wearcast/dataset/forecast.hpp"

#include <algorithm>
#include <cmath>

#include "wearcast/core/error.hpp"
#include "wearcast/core/names.hpp"
#include "wearcast/dataset/by_tool.hpp"
#include "wearcast/dataset/tools.hpp"

namespace wearcast {
namespace {

/// The rows of several machines that report at the same times must not be taken for one series.
void check_times_differ(const Communicator& comm, const Table& table, const Roles& roles) {
  const OptionalColumn order = order_of(comm, table, roles);
  if (!order) return;
  const Buffer<double> steps = steps_by_tool(comm, tools_of(comm, table, roles), *order, order);
  const std::int64_t repeats = comm.sum(std::ranges::count(steps, 0));
  if (4 * repeats < table.share.total_rows) return;
  throw input_error(
      "{} have the same \"{}\" as another row. Name the column that tells the tools apart with [[group]], or "
      "write [[group none]] if all rows are one series.",
      counted(repeats, "row"), roles.order);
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
    throw input_error("{} of {} each are past the limit of {}. Forecast fewer signals, or lower [[horizon]].",
                      counted(std::ssize(signals), "signal"),
                      counted(static_cast<std::int64_t>(problem.horizon), "step"),
                      counted(kMostForecastOutputs, "output"));
  }
}

}  // namespace

void request_possible_orders(std::vector<ColumnRequest>& requests, const DataFiles& files,
                             const Roles& roles) {
  if (!roles.order.empty()) return;
  for (const char* name : {"date", "time", "datetime", "timestamp"}) {
    if (const auto position = find_name(files.column_names(), name))
      request_column(requests, {.name = files.column_names()[*position], .required = false});
  }
}

Warnings settle_forecast(const Communicator& comm, const DataFiles& files, const Table& table,
                         std::span<const std::string> also_reserved, Problem& problem) {
  Roles& roles = problem.roles;
  std::vector<std::string> texts;
  std::vector<std::string> times;
  for (const Column& column : table.columns) {
    if (column.is_text || column.time) (column.time ? times : texts).push_back(column.name);
  }
  Warnings notes;
  if (roles.order.empty() && times.size() == 1 && table.column(times[0]).time.clock != Clock::time_of_day) {
    roles.order = times[0];
    notes.push_back(
        {WarningKind::data_preparation, fmt::format("The rows are ordered by \"{}\".", roles.order)});
  }
  if (roles.group.empty() && !roles.one_series && table.files.size() < 2) {
    roles.one_series = true;
    check_times_differ(comm, table, roles);
    notes.push_back(
        {WarningKind::data_preparation,
         message("All rows are taken as one series. If they are of several tools, add [[group]].")});
  }
  std::vector<std::string> reserved = reserved_columns(files, roles, also_reserved);
  reserved.insert(reserved.end(), times.begin(), times.end());
  problem.terms = expand_forecast_formula(parse_formula(problem.formula, true), files.column_names(),
                                          reserved, texts, files.first_path());
  check_signals(comm, table, problem);
  return notes;
}

std::optional<Warning> uneven_steps_warning(const Problem& problem) {
  const std::optional<SamplingSteps>& steps = problem.sampling;
  if (problem.task != Task::forecast || !steps || steps->most <= 1.5 * steps->least) return std::nullopt;
  return Warning{
      WarningKind::data_preparation,
      message("Warning: the rows are from {:.4g} to {:.4g} apart in \"{}\", and a forecast's steps "
              "count rows. For steps of a fixed length, add [[resample STEP]].",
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
