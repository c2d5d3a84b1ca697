#include "wearcast/pipeline/labels.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "wearcast/core/error.hpp"
#include "wearcast/core/names.hpp"

namespace wearcast {
namespace {

// Weighted sums of squared errors then stay finite.
constexpr double kLargestLabel = 1e100;
constexpr double kLargestWeight = 1e30;

/// "x is 0 and y is 2"
std::string cells_of(const Expression& expression, const Table& table, std::size_t row) {
  std::vector<std::string> names;
  expression.collect_columns(names);
  for (std::string& name : names) {
    const Column& column = table.column(name);
    name += " is " + column.spell(column.values[row]);
  }
  return list_names(names);
}

void check_defined(const Communicator& comm, const Table& table, const Expression& expression,
                   const RowMask& rows) {
  if (expression.is_column()) return;
  const RowMask undefined = both(undefined_rows(expression, table), rows);
  comm.together([&] {
    const auto row = static_cast<std::size_t>(std::ranges::find(undefined, 1) - undefined.begin());
    if (row == undefined.size()) return;
    throw input_error(
        "{}: {} has no finite value where {}. Change the formula, or leave such rows out with --where.",
        table.locate(row), expression.to_string(), cells_of(expression, table, row));
  });
}

std::span<const double> class_labels(const Communicator& comm, const Table& table, const Variable& classes,
                                     const RowMask& rows, ComputedColumns& computed) {
  const Expression& input = classes.input();
  check_defined(comm, table, input, rows);
  ComputedColumns scratch;
  const std::span<const double> cells =
      input.is_column() ? table.column(input.name).values : evaluate(input, table, scratch);
  const std::span<const double> codes = keep(classes.codes(table), computed);
  comm.together([&] {
    for (std::size_t row = 0; row < rows.size(); ++row) {
      if (rows[row] == 0 || !is_missing(codes[row]) || is_missing(cells[row])) continue;
      throw input_error("{}: {}, which is in none of the classes: {}.", table.locate(row),
                        cells_of(input, table, row), list_names(classes.levels));
    }
  });
  return codes;
}

void check_row(const Table& table, const Roles& roles, std::size_t row, double label, double event,
               double weight) {
  if (event != 0 && event != 1) {
    throw input_error(
        "{}, column \"{}\": the event is {}. It must be 1 where the failure was seen and 0 where the "
        "tool was still working; recode a column of 1 and 2.",
        table.locate(row), roles.event, event);
  }
  if (std::abs(label) > kLargestLabel)
    throw input_error("{}: the label {} is past the limit of {}.", table.locate(row), label, kLargestLabel);
  if (weight != 0 && !(weight >= 1 / kLargestWeight && weight <= kLargestWeight)) {
    throw input_error("{}, column \"{}\": the weight is {}. It must be 0, or from {} to {}.",
                      table.locate(row), roles.weight, weight, 1e-30, kLargestWeight);
  }
}

}  // namespace

RowMask rows_kept(const Communicator& comm, const Table& table, const std::optional<Expression>& where) {
  RowMask rows = where ? rows_where(*where, table) : RowMask(table.share.rows, 1);
  if (where && count_rows(comm, rows) == 0)
    throw input_error("--where: {} holds in no row.", where->to_string());
  return rows;
}

Labels read_labels(const Communicator& comm, const Table& table, const Problem& problem) {
  Labels labels{.present = rows_kept(comm, table, problem.where), .failed = RowMask(table.share.rows)};
  const std::int64_t kept = problem.where ? count_rows(comm, labels.present) : table.share.total_rows;
  if (problem.classes) {
    labels.values = class_labels(comm, table, *problem.classes, labels.present, labels.computed);
  } else {
    check_defined(comm, table, problem.terms.label, labels.present);
    labels.values = evaluate(problem.terms.label, table, labels.computed);
  }
  for (const Expression& offset : problem.terms.offsets) {
    check_defined(comm, table, offset, labels.present);
    ComputedColumns scratch;
    std::ranges::transform(
        evaluate(offset, table, scratch), labels.present, labels.present.begin(),
        [](double value, std::uint8_t present) { return is_missing(value) ? 0 : present; });
  }
  const Roles& roles = problem.roles;
  const double* events = roles.event.empty() ? nullptr : table.column(roles.event).values.data();
  if (const Column* weights = roles.weight.empty() ? nullptr : table.find(roles.weight))
    labels.weights = weights->values;
  comm.together([&] {
    for (std::size_t row = 0; row < table.share.rows; ++row) {
      const double event = events == nullptr ? 1 : events[row];
      const double weight = labels.weights ? (*labels.weights)[row] : 1;
      if (is_missing(labels.values[row]) || is_missing(event) || is_missing(weight)) labels.present[row] = 0;
      if (labels.present[row] == 0) continue;
      check_row(table, roles, row, labels.values[row], event, weight);
      labels.present[row] = weight > 0 ? 1 : 0;
      labels.failed[row] = weight > 0 && event == 1 ? 1 : 0;
    }
  });
  const std::int64_t present = count_rows(comm, labels.present);
  const std::int64_t failed = count_rows(comm, labels.failed);
  if (present == 0) {
    throw input_error("No row has a value for the label, {}{}.", problem.terms.label.title(),
                      labels.weights ? ", and a weight above 0" : "");
  }
  labels.counts = {table.share.total_rows - kept, kept - present, failed, present - failed};
  return labels;
}

void check_range(const Communicator& comm, const Table& table, const Labels& labels,
                 const LabelRange& range) {
  if (range.reason.empty()) return;
  comm.together([&] {
    for (std::size_t row = 0; row < table.share.rows; ++row) {
      if (labels.present[row] != 0 && !range.holds(labels.values[row]))
        throw input_error("{}: the label is {}, but {}.", table.locate(row), labels.values[row],
                          range.reason);
    }
  });
}

void check_features_defined(const Communicator& comm, const Table& table, const Problem& problem,
                            const RowMask& rows) {
  std::set<std::string> checked;
  for (const Expression& term : problem.terms.features) {
    for (const Expression& expression : variables_of(term)) {
      if (expression.is_column() || !checked.insert(expression.to_string()).second) continue;
      check_defined(comm, table, Variable{expression}.input(), rows);
    }
  }
}

RowMask both(const RowMask& first, const RowMask& second) {
  RowMask rows(first.size());
  std::ranges::transform(first, second, rows.begin(), std::bit_and<std::uint8_t>());
  return rows;
}

}  // namespace wearcast
