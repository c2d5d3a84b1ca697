#include "wearcast/features/rounding.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <set>

#include "history/terms.hpp"
#include "wearcast/features/variable.hpp"

namespace wearcast {
namespace {

constexpr double kEpsilon = std::numeric_limits<double>::epsilon();
/// Tolerance relative to a variable's size, for the arithmetic of the program that wrote the file.
constexpr double kOwnRounding = 256 * kEpsilon;
/// Tolerance relative to the size of the columns that a variable is computed from.
constexpr double kInheritedRounding = 8 * kEpsilon;
constexpr std::int64_t kSampledRows = 64;

using Sizes = std::map<std::string, double>;

/// The size of the numbers whose rounding errors reach the expression's value, or 0 if that is not known.
double inherited_size(const Expression& expression, const Sizes& columns) {
  using enum Expression::Kind;
  const std::vector<Expression>& parts = expression.arguments;
  const auto size_of = [&](const Expression& part) { return inherited_size(part, columns); };
  if (expression.is_column()) return columns.contains(expression.name) ? columns.at(expression.name) : 0;
  if (const HistoryTerm* term = history_term(expression))
    return term->keeps_unit ? size_of(expression.input()) : 0;
  if (expression.is_operation("*") || expression.is_operation("/")) {
    const bool divides = expression.name == "/";
    if (parts[1].kind == number && parts[1].number != 0)
      return size_of(parts[0]) * std::abs(divides ? 1 / parts[1].number : parts[1].number);
    return parts[0].kind == number && !divides ? std::abs(parts[0].number) * size_of(parts[1]) : 0;
  }
  const bool adds = expression.kind == sum || expression.kind == negation || expression.is_call("I") ||
                    expression.is_call("abs");
  double size = 0;
  for (const Expression& part : parts) size += adds ? size_of(part) : 0;
  return size;
}

struct Extent {
  double least;
  double most;

  double size() const { return std::max({0.0, -least, most}); }
  bool is_within_single_precision() const { return most - least <= 0x1p-24 * size(); }
};

/// Collective. The extent of each expression on the `rows`. It has `least` above `most` if there is no value.
std::vector<Extent> sampled_extents(const Communicator& comm, const Table& table,
                                    std::span<const std::size_t> rows, std::span<const Expression> all) {
  std::vector<double> least(2 * all.size(), std::numeric_limits<double>::infinity());
  for (std::size_t i = 0; i < all.size(); ++i) {
    Table sample{.share = {.rows = rows.size()}};
    std::vector<std::string> inputs;
    all[i].collect_stored(inputs);
    for (const std::string& name : inputs) {
      const Column& column = table.column(name);
      Buffer<double> values;
      for (const std::size_t row : rows) values.push_back(column.values[row]);
      sample.columns.push_back(column.with(std::move(values)));
    }
    ComputedColumns computed;
    for (const double value : evaluate(all[i], sample, computed)) {
      least[2 * i] = std::min(least[2 * i], value);
      least[2 * i + 1] = std::min(least[2 * i + 1], -value);
    }
  }
  comm.min(least);
  std::vector<Extent> extents(all.size());
  for (std::size_t i = 0; i < all.size(); ++i) extents[i] = {least[2 * i], -least[2 * i + 1]};
  return extents;
}

/// Whether there are just two values, as when some files hold a constant in single precision.
bool has_value_and_its_rounding(const Communicator& comm, std::span<const double> values, const RowMask& rows,
                                const Extent& whole) {
  std::int64_t between = 0;
  for (std::size_t row = 0; row < rows.size(); ++row)
    between += values[row] > whole.least && values[row] < whole.most ? rows[row] : 0;
  return comm.sum(between) == 0 &&
         (whole.least != std::round(whole.least) || whole.most != std::round(whole.most));
}

/// The numbers that the terms are made from, and the columns behind those, each once.
std::vector<Expression> numbers_in(const Table& table, std::span<const Expression> terms) {
  std::vector<Expression> numbers;
  std::set<std::string> known;
  const auto add = [&](const Expression& number) {
    if (!is_category(number, table) && known.insert(number.to_string()).second) numbers.push_back(number);
  };
  for (const Expression& term : terms) {
    for (const Expression& variable : variables_of(term)) {
      if (is_category(variable, table)) continue;
      add(Variable{variable}.input());
      std::vector<std::string> columns;
      if (!variable.is_column()) variable.collect_columns(columns);
      for (const std::string& name : columns) add({.name = name});
    }
  }
  return numbers;
}

}  // namespace

std::vector<std::string> remove_rounding_noise(const Communicator& comm, const Table& table,
                                               const RowMask& rows, std::vector<Expression>& terms) {
  const std::vector<Expression> numbers = numbers_in(table, terms);
  const std::vector<Extent> extents =
      sampled_extents(comm, table, sample_rows(comm, table.share, rows, kSampledRows), numbers);
  Sizes columns;
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    if (numbers[i].is_column()) columns[numbers[i].name] = extents[i].size();
  }

  // The variables that are constant but for noise, and whether that constant is 0.
  std::map<std::string, bool> noisy;
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    const double inherited = kInheritedRounding * inherited_size(numbers[i], columns);
    const auto is_within_rounding = [&](const Extent& extent) {
      return extent.most - extent.least <= std::max(inherited, kOwnRounding * extent.size());
    };
    // The sample settles nearly all variables, without a pass over the rows.
    const bool may_be_single = numbers[i].is_column() && extents[i].is_within_single_precision();
    if (!is_within_rounding(extents[i]) && !may_be_single) continue;
    ComputedColumns computed;
    const std::span<const double> values = evaluate(numbers[i], table, computed);
    const Moments seen = moments(comm, values, rows);
    const Extent whole{seen.minimum, seen.maximum};
    if (whole.least < whole.most &&
        (is_within_rounding(whole) || (may_be_single && whole.is_within_single_precision() &&
                                       has_value_and_its_rounding(comm, values, rows, whole))))
      noisy[numbers[i].to_string()] = whole.size() <= inherited;
  }
  for (const Expression& number : numbers) {
    const HistoryTerm* term = history_term(number);
    const Expression& input = innermost_input(number);
    if (term != nullptr && !term->accumulates && input.is_column() && noisy.contains(input.to_string()))
      noisy.try_emplace(number.to_string(), false);
  }

  std::vector<std::string> removed;
  std::erase_if(terms, [&](const Expression& term) {
    const std::span<const Expression> variables = variables_of(term);
    std::size_t constants = 0;
    bool has_zero = false;
    for (const Expression& variable : variables) {
      const auto found = noisy.find(Variable{variable}.input().to_string());
      if (found == noisy.end() || is_category(variable, table)) continue;
      ++constants;
      has_zero = has_zero || found->second;
    }
    // A product with a constant other than 0 varies as its other factors do.
    if (constants < variables.size() && !has_zero) return false;
    removed.push_back(term.title());
    return true;
  });
  return removed;
}

}  // namespace wearcast
