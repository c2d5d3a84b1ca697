#include "wearcast/features/variable.hpp"

#include <algorithm>
#include <numeric>
#include <set>
#include <unordered_map>
#include <utility>

#include "formula/syntax.hpp"
#include "intervals.hpp"
#include "wearcast/core/error.hpp"
#include "wearcast/core/names.hpp"

namespace wearcast {
namespace {

bool is_factor(const Expression& expression) {
  return expression.is_call("factor") || expression.is_call("as.factor") || expression.is_call("relevel");
}

const Expression& inside_factor(const Expression& expression) {
  return is_factor(expression) ? inside_factor(*expression.argument("x")) : expression;
}

/// Makes a category whose levels are this rank's distinct numbers, in order of appearance.
Column spell_numbers(std::span<const double> values) {
  Column column{.values = Buffer<double>(values.size(), kMissing)};
  std::unordered_map<double, std::size_t> known;
  for (std::size_t row = 0; row < values.size(); ++row) {
    if (is_missing(values[row])) continue;
    const auto [entry, is_new] = known.try_emplace(values[row], known.size());
    if (is_new) column.levels.push_back(column.spell(values[row]));
    column.values[row] = static_cast<double>(entry->second);
  }
  return column;
}

/// A category's rows with all their levels, including any that training did not keep.
Column categorize(const Variable& variable, const Table& table) {
  const Expression& inner = inside_factor(variable.expression);
  if (inner.is_column() && table.column(inner.name).is_text) return table.column(inner.name);
  ComputedColumns computed;
  const std::span<const double> values = evaluate(variable.input(), table, computed);
  if (makes_intervals(inner)) {
    return {.values = find_intervals(inner, variable.breaks, values),
            .levels = interval_names(inner, variable.breaks)};
  }
  if (!inner.is_logical()) return spell_numbers(values);
  return {.values = {values.begin(), values.end()}, .levels = {"FALSE", "TRUE"}};
}

/// The distinct numbers in all ranks' masked rows, as levels in ascending order.
std::vector<std::string> distinct_numbers(const Communicator& comm, const Variable& variable,
                                          const Table& table, const RowMask& rows) {
  ComputedColumns computed;
  const std::span<const double> values = evaluate(variable.input(), table, computed);
  std::set<double> distinct;
  for (std::size_t row = 0; row < rows.size() && distinct.size() <= kMostFactorLevels; ++row) {
    if (rows[row] != 0 && !is_missing(values[row])) distinct.insert(values[row]);
  }
  for (const double value : comm.concatenate(std::vector(distinct.begin(), distinct.end())))
    distinct.insert(value);
  if (distinct.size() > kMostFactorLevels) {
    throw input_error("{} has more than the limit of {}. For a measurement, use cut() or qcut().",
                      variable.expression.title(), counted(kMostFactorLevels, "level"));
  }
  std::vector<std::string> levels(distinct.size());
  std::ranges::transform(distinct, levels.begin(), [](double value) { return Column().spell(value); });
  return levels;
}

/// The first level is the baseline of a linear model.
void put_reference_first(Variable& variable) {
  const Expression& reference = *variable.expression.argument("ref");
  const std::string name = reference.kind == Expression::Kind::text ? reference.name : reference.to_string();
  const auto position = find_name(variable.levels, name);
  if (!position) {
    throw input_error("{}: the training rows have no level \"{}\". They have {}.",
                      variable.expression.title(), name, list_names(variable.levels));
  }
  const auto level = variable.levels.begin() + static_cast<std::ptrdiff_t>(*position);
  std::rotate(variable.levels.begin(), level, level + 1);
}

void fit_levels(const Communicator& comm, const Table& table, const RowMask& rows, std::size_t most_levels,
                Variable& variable) {
  const Expression& inner = inside_factor(variable.expression);
  if (makes_intervals(inner)) {
    ComputedColumns computed;
    variable.breaks = fit_breaks(comm, inner, evaluate(variable.input(), table, computed), rows);
  }
  variable.levels = is_category(inner, table) ? categorize(variable, table).levels
                                              : distinct_numbers(comm, variable, table, rows);
  std::vector<std::size_t> kept =
      commonest_codes(count_codes(comm, variable.codes(table), rows, variable.levels.size()), most_levels);
  std::ranges::sort(kept);
  std::vector<std::string> levels(kept.size());
  std::ranges::transform(kept, levels.begin(), [&](std::size_t level) { return variable.levels[level]; });
  variable.levels = std::move(levels);
  if (variable.expression.is_call("relevel")) put_reference_first(variable);
}

/// The next orthogonal polynomial, before it is divided by its norm.
Buffer<double> next_polynomial(const Variable& variable, std::size_t k, std::span<const double> input,
                               const Buffer<double>& last, const Buffer<double>& before) {
  Buffer<double> next(input.size());
  for (std::size_t row = 0; row < input.size(); ++row)
    next[row] = (input[row] - variable.centres[k]) * last[row] - variable.norms[k] * before[row];
  return next;
}

/// Stieltjes' procedure. The columns have length 1 on the training rows, as R's do.
void fit_polynomial(const Communicator& comm, std::span<const double> input, const RowMask& rows,
                    Variable& variable) {
  const Moments seen = moments(comm, input, rows);
  const auto count = static_cast<double>(seen.count);
  Buffer<double> terms(input.size());
  const auto total = [&](auto term) {
    for (std::size_t row = 0; row < input.size(); ++row) terms[row] = term(row);
    return moments(comm, terms, rows).mean * count;
  };
  variable.norms = {std::sqrt(count)};
  Buffer<double> before(input.size(), 0.0);
  Buffer<double> last(input.size(), 1 / variable.norms[0]);
  for (std::size_t k = 0; k < variable.degree(); ++k) {
    variable.centres.push_back(
        seen.mean + total([&](std::size_t row) { return (input[row] - seen.mean) * last[row] * last[row]; }));
    before = std::exchange(last, next_polynomial(variable, k, input, last, before));
    const double norm = std::sqrt(total([&](std::size_t row) { return last[row] * last[row]; }));
    if (!(norm > 1e-7 * std::sqrt(seen.squares / count))) {
      throw input_error("{} needs more than {} in the training rows.", variable.expression.title(),
                        counted(static_cast<std::int64_t>(variable.degree()), "distinct value"));
    }
    variable.norms.push_back(norm);
    for (double& value : last) value /= norm;
  }
}

}  // namespace

const Expression& Variable::input() const {
  const Expression& inner = inside_factor(expression);
  return makes_intervals(inner) || expression.is_call("poly") ? *inner.argument("x") : inner;
}

std::size_t Variable::degree() const {
  return kind == Kind::polynomial ? count_argument(expression, "degree", kHighestDegree) : 1;
}

void Variable::check() const {
  const bool orthogonal = kind == Kind::polynomial && !logical_argument(expression, "raw", false);
  const bool has_breaks = breaks.size() > 1 && breaks.size() <= kMostIntervals + 1 &&
                          std::ranges::adjacent_find(breaks, std::greater_equal()) == breaks.end();
  if (centres.size() != (orthogonal ? degree() : 0) || norms.size() != (orthogonal ? degree() + 1 : 0) ||
      makes_intervals(inside_factor(expression)) != has_breaks ||
      std::set(levels.begin(), levels.end()).size() != levels.size())
    throw input_error("what was fitted for {} does not suit it", expression.title());
}

Buffer<double> Variable::codes(const Table& table) const {
  std::unordered_map<std::string_view, double> positions;
  for (const std::string& level : levels) positions.emplace(level, static_cast<double>(positions.size()));
  Column column = categorize(*this, table);
  std::vector<double> position_of(column.levels.size());
  std::ranges::transform(column.levels, position_of.begin(), [&](const std::string& level) {
    const auto found = positions.find(level);
    return found == positions.end() ? kMissing : found->second;
  });
  recode(column.values, position_of);
  return std::move(column.values);
}

std::vector<Buffer<double>> Variable::powers(std::span<const double> input) const {
  std::vector<Buffer<double>> columns;
  columns.emplace_back(input.size(), 0.0);
  columns.emplace_back(input.size(), norms.empty() ? 1 : 1 / norms[0]);
  for (std::size_t k = 0; k < degree(); ++k) {
    Buffer<double> next =
        norms.empty() ? columns[k + 1] : next_polynomial(*this, k, input, columns[k + 1], columns[k]);
    for (std::size_t row = 0; row < input.size(); ++row)
      next[row] = norms.empty() ? next[row] * input[row] : next[row] / norms[k + 1];
    columns.push_back(std::move(next));
  }
  columns.erase(columns.begin(), columns.begin() + 2);
  return columns;
}

bool is_category(const Expression& expression, const Table& table) {
  return expression.is_column()
             ? table.column(expression.name).is_text
             : is_factor(expression) || makes_intervals(expression) || expression.is_logical();
}

Variable fit_variable(const Communicator& comm, const Table& table, const Expression& expression,
                      const RowMask& rows, std::size_t most_levels) {
  Variable variable{.expression = expression};
  if (is_category(expression, table)) {
    variable.kind = Variable::Kind::category;
    fit_levels(comm, table, rows, most_levels, variable);
  } else if (expression.is_call("poly")) {
    variable.kind = Variable::Kind::polynomial;
    ComputedColumns computed;
    if (!logical_argument(expression, "raw", false))
      fit_polynomial(comm, evaluate(variable.input(), table, computed), rows, variable);
  }
  return variable;
}

std::vector<std::int64_t> count_codes(const Communicator& comm, std::span<const double> codes,
                                      const RowMask& rows, std::size_t count) {
  std::vector<std::int64_t> counts(count);
  for (std::size_t row = 0; row < rows.size(); ++row) {
    if (rows[row] != 0 && !is_missing(codes[row])) ++counts[static_cast<std::size_t>(codes[row])];
  }
  comm.sum(counts);
  return counts;
}

std::vector<std::size_t> commonest_codes(std::span<const std::int64_t> counts, std::size_t most) {
  std::vector<std::size_t> codes(counts.size());
  std::iota(codes.begin(), codes.end(), std::size_t{0});
  std::erase_if(codes, [&](std::size_t code) { return counts[code] == 0; });
  std::ranges::stable_sort(codes, std::greater(), [&](std::size_t code) { return counts[code]; });
  codes.resize(std::min(codes.size(), most));
  return codes;
}

}  // namespace wearcast
