#include "wearcast/dataset/labels.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <set>

#include "wearcast/core/error.hpp"
#include "wearcast/core/names.hpp"
#include "wearcast/dataset/preparation.hpp"

namespace wearcast {
namespace {

// Weighted sums of squared errors then stay finite.
constexpr double kLargestLabel = 1e100;
constexpr double kLargestWeight = 1e30;

/// "x is 0 and y is 2"
std::string cells_of(const Expression& expression, const Table& table, std::size_t row) {
  std::vector<std::string> names;
  expression.collect_stored(names);
  for (std::string& name : names) {
    const Column& column = table.column(name);
    std::erase(name, '\n');
    name += " is " + column.spell(column.values[row]);
  }
  return list_names(names);
}

void check_defined(const Communicator& comm, const Table& table, const Expression& expression,
                   const RowMask& rows) {
  if (expression.is_stored()) return;
  const RowMask undefined = both(undefined_rows(expression, table), rows);
  comm.together([&] {
    const auto row = static_cast<std::size_t>(std::ranges::find(undefined, 1) - undefined.begin());
    if (row == undefined.size()) return;
    throw input_error(
        "{}: {} has no finite value where {}. Change the formula, or leave such rows out with [[where]].",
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
  check_event(table, roles, row, event);
  if (std::abs(label) > kLargestLabel)
    throw input_error("{}: the label {} is past the limit of {}.", table.locate(row), label, kLargestLabel);
  if (weight != 0 && !(weight >= 1 / kLargestWeight && weight <= kLargestWeight)) {
    throw input_error("{}, column \"{}\": the weight is {}. It must be 0, or from {} to {}.",
                      table.locate(row), roles.weight, weight, 1e-30, kLargestWeight);
  }
}

/// Whether the label stays the same beyond some life: it is capped, compared or cut into intervals.
bool levels_off(const Expression& label) {
  if (label.is_call("I") || label.is_call("factor")) return levels_off(label.arguments.front());
  const bool by_order = label.is_operation("<") || label.is_operation("<=") || label.is_operation(">") ||
                        label.is_operation(">=");
  return by_order || cap_of(label) || label.is_call("cut") || label.is_call("qcut");
}

/// The column of a label that levels off, if that is one of numbers.
const Column* only_input(const Table& table, const Problem& problem) {
  std::vector<std::string> inputs;
  problem.terms.label.collect_stored(inputs);
  if (!levels_off(problem.terms.label) || inputs.size() != 1 || table.column(inputs[0]).is_text)
    return nullptr;
  return &table.column(inputs[0]);
}

constexpr double kEndlessLife = 1e300;

/// The shortest life whose label is that of an endless one.
double life_of_last_class(const Problem& problem) {
  // Positive doubles are in the order of their bits.
  std::uint64_t low = 0;
  auto high = std::bit_cast<std::uint64_t>(kEndlessLife);
  while (low < high) {
    const std::uint64_t middle = low + (high - low) / 2;
    const Buffer<double> labels = labels_of_lives(problem, {std::bit_cast<double>(middle), kEndlessLife});
    if (labels[0] == labels[1] || (is_missing(labels[0]) && is_missing(labels[1]))) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return std::bit_cast<double>(high);
}

std::optional<LabelLives> lives_of(const Table& table, const Problem& problem,
                                   std::span<const double> labels) {
  const Column* input = cap_of(problem.terms.label) ? nullptr : only_input(table, problem);
  if (input != nullptr) return LabelLives{input->values, false, life_of_last_class(problem)};
  return problem.classes ? std::nullopt : std::optional(LabelLives{labels});
}

std::optional<LifePosition> life_position_of(const Table& table, const Problem& problem) {
  if (problem.remaining() == nullptr && !problem.has_events()) return std::nullopt;
  const Expression& label = problem.terms.label;
  const Column* lives =
      table.find(problem.remaining() != nullptr ? problem.remaining()->column_name() : derived::kLife);
  const auto is_life = [](const Expression& part) { return part.is_call("remaining") || part.is_column(); };
  const bool is_time = !problem.classes &&
                       (is_life(label) || (cap_of(label) && std::ranges::any_of(label.arguments, is_life)));
  const bool is_class = !cap_of(label) && only_input(table, problem) != nullptr;
  if (lives == nullptr || (!is_time && !is_class)) return std::nullopt;
  return LifePosition{table.column(derived::kTool).values, table.column(derived::kAge).values, lives->values,
                      table.column(derived::kEvent).values};
}

/// Checks the inputs of history terms, but not those that are history terms themselves, whose columns are
/// gone.
void check_inputs_defined(const Communicator& comm, const Table& table, const Expression& part,
                          const RowMask& rows) {
  for (const Expression& inner : part.arguments) check_inputs_defined(comm, table, inner, rows);
  if (!part.is_history()) return;
  std::vector<std::string> inputs;
  part.input().collect_stored(inputs);
  if (std::ranges::none_of(inputs, [](const std::string& name) { return name.starts_with('\n'); }))
    check_defined(comm, table, part.input(), rows);
}

}  // namespace

void check_event(const Table& table, const Roles& roles, std::size_t row, double event) {
  if (event != 0 && event != 1) {
    throw input_error(
        "{}, column \"{}\": the event is {}. It must be 1 where the failure was seen and 0 where the tool "
        "was still working. If the column holds 1 and 2, recode it.",
        table.locate(row), roles.event, event);
  }
}

RowMask rows_kept(const Communicator& comm, const Table& table, const Problem& problem) {
  if (!problem.where && problem.per_group.empty()) return RowMask(table.share.rows, 1);
  const Column* kept = problem.per_group.empty() ? nullptr : &table.column(derived::kKept);
  RowMask rows = kept != nullptr ? RowMask(kept->values.begin(), kept->values.end())
                                 : rows_where(problem.where.value(), table);
  if (problem.where && count_rows(comm, rows) == 0)
    throw input_error("[[where]]: {} holds in no row.", problem.where->to_string());
  return rows;
}

Labels read_labels(const Communicator& comm, const Table& table, const Problem& problem) {
  Labels labels{.present = rows_kept(comm, table, problem),
                .failed = RowMask(table.share.rows),
                .position = life_position_of(table, problem)};
  const std::int64_t kept = count_rows(comm, labels.present);
  const Roles& roles = problem.roles;
  if (const Column* weights = roles.weight.empty() ? nullptr : table.find(roles.weight)) {
    labels.weights = weights->values;
    // Their labels may be anything, such as 0 successes over 0 trials.
    for (std::size_t row = 0; row < table.share.rows; ++row)
      labels.present[row] = weights->values[row] == 0 ? 0 : labels.present[row];
  }
  if (problem.classes) {
    labels.values = class_labels(comm, table, *problem.classes, labels.present, labels.computed);
  } else if (has_no_label(problem.task)) {
    // It learns from the signals themselves, so every row counts as labelled.
    labels.values = keep(Buffer<double>(table.share.rows, 0.0), labels.computed);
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
  const std::string event_name = problem.remaining() != nullptr ? derived::kEvent : roles.event;
  const double* events = event_name.empty() ? nullptr : table.column(event_name).values.data();
  // A censored row that has the label of an endless life would keep it.
  const double endless_label = event_name.empty() || only_input(table, problem) == nullptr
                                   ? kMissing
                                   : labels_of_lives(problem, {kEndlessLife})[0];
  if (problem.has_events()) labels.lives = lives_of(table, problem, labels.values);
  comm.together([&] {
    for (std::size_t row = 0; row < table.share.rows; ++row) {
      const double event = events == nullptr ? 1 : events[row];
      const double weight = labels.weight(row);
      if (is_missing(labels.values[row]) || is_missing(event) || is_missing(weight)) labels.present[row] = 0;
      if (labels.present[row] == 0) continue;
      check_row(table, roles, row, labels.values[row], event, weight);
      labels.failed[row] = event == 1 || labels.values[row] == endless_label ? 1 : 0;
    }
  });
  const std::int64_t present = count_rows(comm, labels.present);
  const std::int64_t failed = count_rows(comm, labels.failed);
  if (present == 0) {
    throw input_error("No row has a value for the label, {}{}.", problem.terms.label.title(),
                      labels.weights ? ", and a weight above 0" : "");
  }
  labels.tools = tools_of(comm, table, roles, labels.present);
  labels.counts = {table.share.total_rows - kept, kept - present, failed, present - failed};
  return labels;
}

Labels settle_labels(const Communicator& comm, const Table& table, Problem& problem) {
  Labels labels = read_labels(comm, table, problem);
  problem.labelled_rows = labels.counts.failed + labels.counts.censored;
  problem.has_censored_rows = labels.counts.censored > 0;
  return labels;
}

Buffer<double> labels_of_lives(const Problem& problem, Buffer<double> lives) {
  std::vector<std::string> inputs;
  problem.terms.label.collect_stored(inputs);
  Table table{.share = {.rows = lives.size()}};
  table.columns.push_back({inputs.at(0), std::move(lives)});
  if (problem.classes) return problem.classes->codes(table);
  ComputedColumns computed;
  const std::span<const double> labels = evaluate(problem.terms.label, table, computed);
  return {labels.begin(), labels.end()};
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
      check_inputs_defined(comm, table, expression, rows);
    }
  }
}

RowMask both(const RowMask& first, const RowMask& second) {
  RowMask rows(first.size());
  std::ranges::transform(first, second, rows.begin(), std::bit_and<std::uint8_t>());
  return rows;
}

}  // namespace wearcast
