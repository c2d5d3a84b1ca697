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

/// The signals of the features' history terms, except those of the label, and those that are no measurement.
std::vector<Expression> signals_to_adjust(const Problem& problem, const Table& table) {
  const Roles& roles = problem.roles;
  std::set<std::string> settings(problem.conditions.begin(), problem.conditions.end());
  settings.insert(roles.group.begin(), roles.group.end());
  settings.insert({roles.order, roles.event, roles.weight});
  const std::vector<std::string> of_label = columns_in({&problem.terms.label, 1});
  const auto is_measured = [&](const std::string& name) {
    return !settings.contains(name) && !table.column(name).time;
  };
  const auto is_label = [&](const std::string& name) {
    return is_measured(name) && std::ranges::count(of_label, name) > 0;
  };
  std::vector<Expression> signals = history_signals(problem.terms.features);
  std::erase_if(signals, [&](const Expression& signal) {
    const std::vector<std::string> columns = columns_in({&signal, 1});
    return std::ranges::none_of(columns, is_measured) || std::ranges::any_of(columns, is_label);
  });
  return signals;
}

/// Refuses a formula that would take a signal as measured in one place, and adjusted in another that belongs
/// with it.
void check_not_mixed(const Problem& problem, std::span<const Expression> signals) {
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
      const std::vector<std::string> outside = stored_in({&variable, 1});
      for (const Expression& signal : history_signals({&variable, 1})) {
        if (!signal.is_column() || !adjusted.contains(signal.to_string()) ||
            std::ranges::count(outside, signal.name) == 0)
          continue;
        throw input_error(
            "{0} mixes {1} as measured with {1} adjusted for [[conditions]]. For the adjusted value of the "
            "current row, write roll_mean({1}, 1).",
            variable.to_string(), signal.to_string());
      }
    }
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
  Column lives = table.column(derived::kLifeNumber);
  const double last = comm.max(lives.values.empty() ? 0 : std::ranges::max(lives.values));
  lives.levels.resize(static_cast<std::size_t>(last) + 1);
  add_history(comm, {lives, order_of(comm, table, problem.roles), problem.resample}, problem.terms.features,
              table, problem.adjustment);
}

}  // namespace

Warnings adjust_training_rows(const Communicator& comm, const Labels& labels, Problem& problem,
                              Table& table) {
  if (problem.conditions.empty()) return {};
  const std::vector<Expression> signals = signals_to_adjust(problem, table);
  if (signals.empty())
    throw input_error(
        "[[conditions]] adjusts the signals inside history terms, and the formula has none. Add such terms, "
        "as in + history(.).");
  check_not_mixed(problem, signals);
  const ConditionAdjustment& adjustment = problem.adjustment =
      fit_adjustment(comm, {problem, table, labels}, labels.present);
  add_adjusted_history(comm, problem, table);

  const auto is_adjusted = [&](const Expression& signal) { return adjustment.adjusts(signal); };
  Warnings warnings{{WarningKind::data_preparation,
                     fmt::format("Conditions: {}. The history terms see {} of {} adjusted for them.",
                                 adjustment.description(), std::ranges::count_if(signals, is_adjusted),
                                 counted(std::ssize(signals), "signal"))}};
  if (const std::int64_t unseen = count_rows(comm, both(adjustment.unseen_rows(table), labels.present))) {
    warnings.push_back(
        {WarningKind::data_preparation,
         fmt::format("Warning: in {} a condition is missing or very rare, so history terms take the adjusted "
                     "signals there as gaps.",
                     counted(unseen, "row"))});
  }
  return warnings;
}

ConditionAdjustment fit_adjustment(const Communicator& comm, const Dataset& data, const RowMask& training) {
  const Problem& problem = data.problem;
  const Table& table = data.table;
  if (problem.conditions.empty()) return {};
  ConditionAdjustment adjustment = ConditionAdjustment::fit(
      comm, table, problem.conditions, signals_to_adjust(problem, table),
      {rows_for_adjustment(comm, data, training), table.column(derived::kLifeNumber).values,
       order_of(comm, table, problem.roles)});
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
