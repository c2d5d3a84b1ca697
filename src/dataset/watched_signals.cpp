#include "watched_signals.hpp"

#include <algorithm>
#include <array>

#include "wearcast/core/error.hpp"
#include "wearcast/core/names.hpp"
#include "wearcast/dataset/by_tool.hpp"
#include "wearcast/dataset/forecast.hpp"
#include "wearcast/dataset/tools.hpp"

namespace wearcast {
namespace {

constexpr std::size_t kMostWatchedSignals = 1000;

/// A counter runs one way in nearly every row, so all its later values are new.
bool is_counter(const Communicator& comm, const Series& series, const Column& column) {
  const Buffer<double> steps = steps_by_tool(series, column.values, 1);
  std::array<std::int64_t, 3> counts{};
  for (const double step : steps) counts[step > 0 ? 0 : step < 0 ? 1 : 2] += is_missing(step) ? 0 : 1;
  comm.sum(counts);
  const auto [rises, falls, same] = counts;
  return std::min(rises, falls) == 0 && rises + falls > same;
}

bool is_empty(const Communicator& comm, const Column& column) {
  return comm.sum(std::int64_t{std::ranges::all_of(column.values, is_missing) ? 0 : 1}) == 0;
}

}  // namespace

bool is_named_like_fault_label(std::string_view column) {
  constexpr std::array kNames{"anomaly", "is_anomaly", "anomalous",  "label",
                              "fault",   "faulty",     "changepoint"};
  return std::ranges::count(kNames, lower_case(column)) > 0;
}

Warnings settle_watched_signals(const Communicator& comm, const DataFiles& files, const Table& table,
                                std::vector<std::string> reserved, std::span<const std::string> texts,
                                Problem& problem) {
  const Formula formula = parse_formula(problem.formula, Task::anomaly);
  const auto expand = [&] {
    return expand_anomaly_formula(formula, files.column_names(), reserved, texts, files.first_path());
  };
  reserved.insert(reserved.end(), problem.conditions.begin(), problem.conditions.end());
  const Column tools = required_tools(comm, table, problem.roles);
  const Series series(comm, tools.values, tools.levels.size(), order_of(comm, table, problem.roles));
  std::vector<std::string> labels;
  std::vector<std::string> counters;
  std::vector<std::string> blanks;
  for (const std::string& name : expand().dot_took) {
    if (is_named_like_fault_label(name)) {
      labels.push_back(name);
    } else if (is_empty(comm, table.column(name))) {
      blanks.push_back(name);
    } else if (is_counter(comm, series, table.column(name))) {
      counters.push_back(name);
    }
  }
  Warnings notes;
  for (const auto& [names, kind] : {std::pair(&labels, "labels"), std::pair(&counters, "counters"),
                                    std::pair(&blanks, "empty columns")}) {
    if (names->empty()) continue;
    reserved.insert(reserved.end(), names->begin(), names->end());
    notes.push_back({WarningKind::data_preparation,
                     fmt::format("Taken for {}, and not watched: {}.", kind, list_names(*names))});
  }
  problem.terms = expand();
  for (const std::string& name : columns_in(problem.terms.features)) {
    if (const Column* column = table.find(name); column != nullptr && is_empty(comm, *column))
      throw input_error(
          "Every cell of \"{}\" is empty, so the detector cannot learn from it. Leave it out of [[formula]].",
          name);
  }
  if (problem.terms.features.size() > kMostWatchedSignals) {
    throw input_error("{} exceed a detector's limit of {}. Name fewer in [[formula]].",
                      counted(std::ssize(problem.terms.features), "signal"), kMostWatchedSignals);
  }
  return notes;
}

}  // namespace wearcast
