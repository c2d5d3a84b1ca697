// Evaluates expressions on a table's rows.
#include <algorithm>
#include <charconv>
#include <cmath>

#include "formula/syntax.hpp"
#include "wearcast/core/error.hpp"
#include "wearcast/features/expression.hpp"

namespace wearcast {
namespace {

using Kind = Expression::Kind;

Buffer<double> compute(const Expression& expression, const Table& table);

std::span<const double> numbers_of(const Column& column) {
  if (column.is_text) {
    throw input_error("Column \"{}\" holds text, such as \"{}\", where the formula needs numbers.",
                      column.name, column.levels.empty() ? "" : column.levels.front());
  }
  return column.values;
}

const Column* text_column(const Expression& expression, const Table& table) {
  const Column* column = expression.is_column() ? &table.column(expression.name) : nullptr;
  return column != nullptr && column->is_text ? column : nullptr;
}

/// Reads quoted text as a number, so that `tool == "3"` does not depend on the column's type.
double number_in(const Expression& text) {
  double number = 0;
  const char* end = text.name.data() + text.name.size();
  const auto [stop, problem] = std::from_chars(text.name.data(), end, number);
  if (problem == std::errc() && stop == end) return number;
  throw input_error("{} is text, where a number is needed.", text.to_string());
}

std::vector<Expression> members_of(const Expression& list) {
  return list.is_call("c") ? list.arguments : std::vector{list};
}

/// Applies `of_level` to each row's text.
template <class OfLevel>
Buffer<double> map_levels(const Column& column, OfLevel of_level) {
  std::vector<double> results(column.levels.size());
  std::ranges::transform(column.levels, results.begin(), std::move(of_level));
  Buffer<double> values = column.values;
  recode(values, results);
  return values;
}

std::string spelling_of(const Expression& constant) {
  return constant.kind == Kind::text ? constant.name : Column().spell(constants_of(constant).front());
}

/// Each row's -1, 0 or 1, as its text is before, the same as or after the other side's, in byte order.
Buffer<double> order_texts(const Column& column, const Expression& other, const Table& table) {
  const auto order = [](const std::string& a, const std::string& b) {
    return a < b ? -1.0 : a > b ? 1.0 : 0.0;
  };
  if (!other.is_column()) {
    const std::string text = spelling_of(other);
    return map_levels(column, [&](const std::string& level) { return order(level, text); });
  }
  const Column& second = table.column(other.name);
  Buffer<double> orders(column.values.size(), kMissing);
  for (std::size_t row = 0; row < orders.size(); ++row) {
    if (is_missing(column.values[row]) || is_missing(second.values[row])) continue;
    orders[row] = order(column.spell(column.values[row]), second.spell(second.values[row]));
  }
  return orders;
}

Buffer<double> compare_texts(const Expression& comparison, const Table& table) {
  const bool text_first = text_column(comparison.arguments[0], table) != nullptr;
  const Column& column = table.column(comparison.arguments[text_first ? 0 : 1].name);
  const Expression& other = comparison.arguments[text_first ? 1 : 0];
  // Byte order suits dates, but would put 10 before 9.
  const bool by_order = comparison.name != "==" && comparison.name != "!=";
  if (by_order && other.kind != Kind::text && text_column(other, table) == nullptr) numbers_of(column);
  Buffer<double> values = order_texts(column, other, table);
  const Binary apply = operator_for(comparison.name).apply;
  for (double& order : values) order = text_first ? apply(order, 0) : apply(0, order);
  return values;
}

/// Nothing if the column holds no times with dates.
std::optional<Buffer<double>> compare_times(const Expression& comparison, const Table& table) {
  const Expression* bound = date_bound_of(comparison);
  if (bound == nullptr) return std::nullopt;
  const bool column_first = comparison.arguments[0].is_column();
  const Column& column = table.column(comparison.arguments[column_first ? 0 : 1].name);
  if (column.time.clock != Clock::local && column.time.clock != Clock::utc) return std::nullopt;
  const Timestamp time = parse_timestamp(bound->name).value();
  if (time.clock != column.time.clock) {
    throw input_error("In {}, only one side has a time zone. Write the time {}.", comparison.to_string(),
                      time.clock == Clock::utc ? "without it" : "with one, as in \"2024-01-31 08:00+01:00\"");
  }
  const double seconds = time.in_any_order().value();
  const Binary apply = operator_for(comparison.name).apply;
  Buffer<double> values = column.values;
  for (double& value : values) value = column_first ? apply(value, seconds) : apply(seconds, value);
  return values;
}

Buffer<double> find_members(const Expression& wanted, const Expression& list, const Table& table) {
  const auto among = [](auto members) {
    std::ranges::sort(members);
    return [=](const auto& value) { return std::ranges::binary_search(members, value) ? 1.0 : 0.0; };
  };
  Buffer<double> values;
  if (const Column* column = text_column(wanted, table)) {
    std::vector<std::string> texts;
    for (const Expression& member : members_of(list)) {
      if (member.kind == Kind::text) {
        texts.push_back(member.name);
        continue;
      }
      for (const double number : constants_of(member)) texts.push_back(Column().spell(number));
    }
    values = map_levels(*column, among(texts));
    std::ranges::replace_if(values, is_missing, 0.0);
  } else {
    values = compute(wanted, table);
    const auto is_member = among(constants_of(list));
    for (double& value : values) value = is_missing(value) ? 0 : is_member(value);
  }
  return values;
}

void fold_in(Buffer<double>& values, Binary apply, const Expression& operand, const Table& table) {
  if (operand.kind == Kind::number) {
    for (double& value : values) value = apply(value, operand.number);
    return;
  }
  const Buffer<double> next = compute(operand, table);
  for (std::size_t row = 0; row < values.size(); ++row) values[row] = apply(values[row], next[row]);
}

Buffer<double> fold(const Expression& expression, Binary apply, const Table& table) {
  Buffer<double> values = compute(expression.arguments.front(), table);
  for (const Expression& next : std::span(expression.arguments).subspan(1))
    fold_in(values, apply, next, table);
  return values;
}

Buffer<double> map(Buffer<double> values, Unary apply) {
  for (double& value : values) value = apply(value);
  return values;
}

Buffer<double> apply_operator(const Expression& operation, const Table& table) {
  const std::vector<Expression>& operands = operation.arguments;
  if (operation.name == "!") {
    return map(compute(operands[0], table), [](double x) { return is_missing(x) ? x : x == 0 ? 1.0 : 0.0; });
  }
  if (operation.name == "%in%") return find_members(operands[0], operands[1], table);
  const Operator& known = operator_for(operation.name);
  if (known.apply == nullptr) {
    throw input_error("In {}, \":\" makes an interaction, which is not a number. For a product, write *.",
                      operation.to_string());
  }
  if (known.precedence == Precedence::comparison &&
      (text_column(operands[0], table) != nullptr || text_column(operands[1], table) != nullptr))
    return compare_texts(operation, table);
  if (auto of_times = compare_times(operation, table)) return *std::move(of_times);
  return fold(operation, known.apply, table);
}

Buffer<double> if_else(const Expression& call, const Table& table) {
  Buffer<double> values = compute(*call.argument("test"), table);
  const Buffer<double> yes = compute(*call.argument("yes"), table);
  const Buffer<double> no = compute(*call.argument("no"), table);
  for (std::size_t row = 0; row < values.size(); ++row) {
    if (!is_missing(values[row])) values[row] = values[row] != 0 ? yes[row] : no[row];
  }
  return values;
}

/// As in `ifelse`, any number but 0 is true.
bool is_true(double value) { return !is_missing(value) && value != 0; }

Buffer<double> apply_function(const Expression& expression, const Table& table) {
  const Function& function = *function_named(expression.name);
  if (function.parameters.empty() && function.fold != nullptr) return fold(expression, function.fold, table);
  if (function.map != nullptr) {
    Buffer<double> values = compute(*expression.argument("x"), table);
    if (expression.arguments.size() == 1) return map(std::move(values), function.map);
    fold_in(values, function.fold, *expression.argument(function.parameters[1]), table);
    return values;
  }
  if (expression.name == "is.na") {
    const Column* column = text_column(expression.arguments[0], table);
    return map(column != nullptr ? column->values : compute(expression.arguments[0], table),
               [](double x) { return is_missing(x) ? 1.0 : 0.0; });
  }
  if (expression.name == "ifelse") return if_else(expression, table);
  if (expression.name == "when") {
    Buffer<double> values = compute(*expression.argument("x"), table);
    fold_in(
        values, [](double x, double test) { return is_true(test) ? x : kMissing; },
        *expression.argument("test"), table);
    return values;
  }
  throw input_error("{} is not one number for each row, so it cannot be used here.", expression.to_string());
}

Buffer<double> compute(const Expression& expression, const Table& table) {
  if (expression.is_stored()) {
    const std::span<const double> values = numbers_of(table.column(expression.column_name()));
    return {values.begin(), values.end()};
  }
  switch (expression.kind) {
    case Kind::negation:
      return map(compute(expression.arguments.front(), table), [](double x) { return -x; });
    case Kind::sum:
      return fold(
          expression, [](double a, double b) { return a + b; }, table);
    case Kind::operation:
      return apply_operator(expression, table);
    case Kind::call:
      return apply_function(expression, table);
    case Kind::column:
    case Kind::dot:
    case Kind::number:
    case Kind::text:
      break;
  }
  Buffer<double> values(table.share.rows,
                        expression.kind == Kind::text ? number_in(expression) : expression.number);
  return values;
}

/// Takes out of `rows` those in which a `when` gives a gap.
void unmark_skipped(const Expression& part, const Table& table, RowMask& rows) {
  if (part.is_stored()) return;
  for (const Expression& inner : part.arguments) unmark_skipped(inner, table, rows);
  if (!part.is_call("when")) return;
  const Buffer<double> tests = compute(*part.argument("test"), table);
  for (std::size_t row = 0; row < rows.size(); ++row) rows[row] = is_true(tests[row]) ? rows[row] : 0;
}

}  // namespace

std::span<const double> evaluate(const Expression& expression, const Table& table,
                                 ComputedColumns& computed) {
  if (expression.is_stored()) return numbers_of(table.column(expression.column_name()));
  return keep(map(compute(expression, table), [](double x) { return std::isfinite(x) ? x : kMissing; }),
              computed);
}

std::vector<double> constants_of(const Expression& expression) {
  constexpr double kLongestRange = 1e6;
  if (expression.contains(&Expression::is_stored)) {
    throw input_error("{} names a column, where a constant is needed. Put text in quotes.",
                      expression.to_string());
  }
  const auto one = [](const Expression& single) { return compute(single, {.share = {.rows = 1}}).front(); };
  std::vector<double> values;
  for (const Expression& member : members_of(expression)) {
    const bool is_range = member.is_operation(":") && member.arguments.size() == 2;
    const double first = one(is_range ? member.arguments[0] : member);
    const double length = is_range ? one(member.arguments[1]) - first : 0;
    if (is_missing(first) || !(length >= 0 && length + static_cast<double>(values.size()) < kLongestRange)) {
      throw input_error("{} is not a number, or a rising range of under a million.", member.to_string());
    }
    for (int step = 0; step <= length; ++step) values.push_back(first + step);
  }
  return values;
}

bool logical_argument(const Expression& call, std::string_view parameter, bool otherwise) {
  const Expression* given = call.argument(parameter);
  if (given == nullptr) return otherwise;
  if (given->is_column() && given->keyword.empty())
    throw input_error("{} takes one variable. For several, cross their terms with *.", call.to_string());
  if (given->name != "TRUE" && given->name != "FALSE")
    throw input_error("In {}, {} must be TRUE or FALSE.", call.to_string(), parameter);
  return given->number != 0;
}

std::size_t count_argument(const Expression& call, std::string_view parameter, std::size_t most,
                           std::size_t least) {
  const std::vector<double> given = constants_of(*call.argument(parameter));
  if (given.size() != 1 || given[0] < static_cast<double>(least) || given[0] > static_cast<double>(most) ||
      given[0] != std::floor(given[0]))
    throw input_error("In {}, {} must be a whole number from {} to {}.", call.to_string(), parameter, least,
                      most);
  return static_cast<std::size_t>(given[0]);
}

const Expression* date_bound_of(const Expression& comparison) {
  const auto is_it = [&](const char* name) { return comparison.is_operation(name); };
  if (std::ranges::none_of(std::array{"<", "<=", ">", ">="}, is_it)) return nullptr;
  const Expression& text = comparison.arguments[comparison.arguments[0].is_column() ? 1 : 0];
  if (text.kind != Kind::text || std::ranges::none_of(comparison.arguments, &Expression::is_column))
    return nullptr;
  const std::optional<Timestamp> time = parse_timestamp(text.name);
  return time && time->clock != Clock::time_of_day && time->in_any_order() ? &text : nullptr;
}

RowMask rows_where(const Expression& condition, const Table& table) {
  if (!condition.is_logical()) {
    throw input_error("{} is not a condition. Write a comparison, such as {} > 0.", condition.to_string(),
                      condition.to_string());
  }
  RowMask rows(table.share.rows);
  std::ranges::transform(compute(condition, table), rows.begin(), [](double value) { return value == 1; });
  return rows;
}

RowMask undefined_rows(const Expression& expression, const Table& table) {
  RowMask rows(table.share.rows);
  if (expression.is_stored()) return rows;
  std::ranges::transform(compute(expression, table), rows.begin(),
                         [](double value) { return !std::isfinite(value); });
  unmark_skipped(expression, table, rows);
  std::vector<std::string> names;
  expression.collect_stored(names);
  for (const std::string& name : names) {
    const Buffer<double>& cells = table.column(name).values;
    for (std::size_t row = 0; row < rows.size(); ++row) rows[row] = is_missing(cells[row]) ? 0 : rows[row];
  }
  return rows;
}

}  // namespace wearcast
