#include "wearcast/dataset/adjusted_history.hpp"

#include <algorithm>
#include <set>

#include "wearcast/core/error.hpp"
#include "wearcast/core/names.hpp"
#include "wearcast/dataset/by_tool.hpp"
#include "wearcast/dataset/preparation.hpp"
#include "wearcast/features/history.hpp"

namespace wearcast {
namespace {

/// Adds the columns whose values in the current row enter the expression, other than through a comparison
/// of measured values.
void collect_quantities(const Expression& part, std::set<std::string>& names) {
  if (part.is_history() || (part.is_logical() && !part.contains(&Expression::is_history))) return;
  if (part.is_column()) names.insert(part.name);
  for (const Expression& inner : part.arguments) collect_quantities(inner, names);
}

std::set<std::string> quantities_in(const Expression& expression) {
  std::set<std::string> names;
  collect_quantities(expression, names);
  return names;
}

/// Collective. The columns of the signals that are measurements: no condition, role or time, nor a switch
/// that is 0 or 1 in all of the `rows`.
std::set<std::string> measured_columns(const Communicator& comm, const Dataset& data, const RowMask& rows) {
  const Problem& problem = data.problem;
  const Table& table = data.table;
  const Roles& roles = problem.roles;
  std::set<std::string> settings(problem.conditions.begin(), problem.conditions.end());
  settings.insert(roles.group.begin(), roles.group.end());
  settings.insert({roles.order, roles.event, roles.weight});
  const std::vector<std::string> names = columns_in(history_signals(problem.terms.features));
  std::vector<std::int64_t> has_other_values(names.size());
  for (std::size_t i = 0; i < names.size(); ++i) {
    const Buffer<double>& values = table.column(names[i]).values;
    for (std::size_t row = 0; row < rows.size() && has_other_values[i] == 0; ++row) {
      if (rows[row] != 0 && !is_missing(values[row]) && values[row] != 0 && values[row] != 1)
        has_other_values[i] = 1;
    }
  }
  comm.max(has_other_values);
  std::set<std::string> measured;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (has_other_values[i] != 0 && !settings.contains(names[i]) && !table.column(names[i]).time)
      measured.insert(names[i]);
  }
  return measured;
}

/// The signals of the features' history terms that hold a `measured` column, except those of the label.
std::vector<Expression> signals_to_adjust(const Dataset& data, const std::set<std::string>& measured) {
  const Problem& problem = data.problem;
  const std::vector<std::string> of_label = columns_in({&problem.terms.label, 1});
  const auto is_measured = [&](const std::string& name) { return measured.contains(name); };
  const auto is_label = [&](const std::string& name) {
    return std::ranges::count(of_label, name) > 0 && name != problem.roles.order &&
           !data.table.column(name).time;
  };
  std::vector<Expression> signals = history_signals(problem.terms.features);
  std::erase_if(signals, [&](const Expression& signal) {
    return std::ranges::none_of(quantities_in(signal), is_measured) ||
           std::ranges::any_of(columns_in({&signal, 1}), is_label);
  });
  return signals;
}

/// Refuses a formula that would take a signal as measured in one place, and adjusted in another that belongs
/// with it.
void check_not_mixed(const Problem& problem, std::span<const Expression> signals,
                     const std::set<std::string>& measured) {
  std::set<std::string> adjusted;
  for (const Expression& signal : signals) adjusted.insert(signal.to_string());
  std::vector<Expression> others = problem.terms.offsets;
  if (problem.where) others.push_back(*problem.where);
  for (const Expression& signal : history_signals(others)) {
    if (!adjusted.contains(signal.to_string())) continue;
    throw input_error(
        "With [[conditions]], history terms of {} cannot be both among the features and in [[where]] or an "
        "offset, since they differ from fold to fold.",
        signal.to_string());
  }
  for (const Expression& term : problem.terms.features) {
    for (const Expression& variable : variables_of(term)) {
      const std::set<std::string> outside = quantities_in(variable);
      for (const Expression& signal : history_signals({&variable, 1})) {
        if (!adjusted.contains(signal.to_string())) continue;
        for (const std::string& name : quantities_in(signal)) {
          if (!measured.contains(name) || !outside.contains(name)) continue;
          throw input_error(
              "{0} combines the raw value of {1} with {2}, which is adjusted for [[conditions]]. For the "
              "adjusted value of the current row, write roll_mean({2}, 1).",
              variable.to_string(), formula_name(name), signal.to_string());
        }
      }
    }
  }
}

void check_no_dates(const Problem& problem, const Table& table) {
  for (const std::string& name : problem.conditions) {
    const Column& column = table.column(name);
    if (!column.time || column.time.clock == Clock::time_of_day) continue;
    throw input_error(
        "[[conditions]]: \"{}\" holds dates, so no later row would have a known condition. Leave it out.",
        name);
  }
}

RowMask rows_for_adjustment(const Communicator& comm, const Dataset& data, const RowMask& training) {
  const Problem& problem = data.problem;
  const Column tools = tools_of(comm, data.table, problem.roles);
  // 1 if all of a tool's labelled rows are in training, 0 if some are held out, and `kNever` if it has none.
  const std::vector<double> is_whole = least_by_tool(comm, tools, [&](std::size_t row) {
    return data.labels.present[row] != 0 ? static_cast<double>(training[row]) : kMissing;
  });
  RowMask rows = problem.where ? rows_where(*problem.where, data.table) : RowMask(training.size(), 1);
  for (std::size_t row = 0; row < rows.size(); ++row)
    rows[row] = of_row(is_whole, tools, row) == 1 ? rows[row] : training[row];
  return rows;
}

void add_adjusted_history(const Communicator& comm, const Problem& problem, Table& table) {
  const Column lives = life_numbers(comm, table);
  add_history(comm, {lives, order_of(comm, table, problem.roles), problem.resample}, problem.terms.features,
              table, problem.adjustment);
}

}  // namespace

Warnings adjust_training_rows(const Communicator& comm, const Labels& labels, Problem& problem,
                              Table& table) {
  if (problem.conditions.empty()) return {};
  check_no_dates(problem, table);
  const Dataset data{problem, table, labels};
  const std::set<std::string> measured =
      measured_columns(comm, data, rows_for_adjustment(comm, data, labels.present));
  const std::vector<Expression> signals = signals_to_adjust(data, measured);
  if (signals.empty())
    throw input_error(
        "[[conditions]] adjusts the signals inside history terms, and the formula has none. Add such terms, "
        "as in + history(.). The conditions themselves, times, the label, and columns that are empty or hold "
        "only 0 and 1 are not adjusted.");
  check_not_mixed(problem, signals, measured);
  const ConditionAdjustment& adjustment = problem.adjustment = fit_adjustment(comm, data, labels.present);
  add_adjusted_history(comm, problem, table);

  const auto is_adjusted = [&](const Expression& signal) { return adjustment.adjusts(signal); };
  Warnings warnings{{WarningKind::data_preparation,
                     fmt::format("Conditions: {}. The history terms use {} of {} after adjusting for them.",
                                 adjustment.description(), std::ranges::count_if(signals, is_adjusted),
                                 counted(std::ssize(signals), "signal"))}};
  if (const std::int64_t unseen = count_rows(comm, both(adjustment.unseen_rows(table), labels.present))) {
    warnings.push_back({WarningKind::data_preparation,
                        fmt::format("Warning: in {} the operating condition is missing or very rare, so the "
                                    "history terms treat the signals of those rows as missing.",
                                    counted(unseen, "row"))});
  }
  return warnings;
}

ConditionAdjustment fit_adjustment(const Communicator& comm, const Dataset& data, const RowMask& training) {
  const Problem& problem = data.problem;
  const Table& table = data.table;
  if (problem.conditions.empty()) return {};
  const RowMask rows = rows_for_adjustment(comm, data, training);
  ConditionAdjustment adjustment = ConditionAdjustment::fit(
      comm, table, problem.conditions, signals_to_adjust(data, measured_columns(comm, data, rows)),
      {rows, table.column(derived::kLifeNumber).values, order_of(comm, table, problem.roles)});
  if (!adjustment.is_fitted())
    throw input_error(
        "[[conditions]]: no training row has a value in each of {}. Leave out the empty column.",
        list_names(problem.conditions));
  return adjustment;
}

AdjustedDataset::AdjustedDataset(const Communicator& comm, const Dataset& data,
                                 const ConditionAdjustment& adjustment)
    : problem_(adjustment.is_fitted() ? std::optional(data.problem) : std::nullopt),
      dataset_{problem_ ? *problem_ : data.problem, problem_ ? table_ : data.table, data.labels} {
  if (!problem_) return;
  problem_->adjustment = adjustment;
  const Table& all = data.table;
  table_ = {.share = all.share, .files = all.files, .lines = all.lines, .places = all.places};
  std::set<std::string> replaced;
  for (const Expression& call : outermost_history_calls(problem_->terms.features))
    replaced.insert(call.column_name());
  std::ranges::copy_if(all.columns, std::back_inserter(table_.columns),
                       [&](const Column& column) { return !replaced.contains(column.name); });
  add_adjusted_history(comm, *problem_, table_);
}

}  // namespace wearcast
