#include "wearcast/features/expression.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "features/name_syntax.hpp"
#include "wearcast/core/error.hpp"

namespace wearcast {
namespace {

std::string quoted(const std::string& name) {
  if (!name.empty() && !is_digit(name[0]) && name[0] != '.' && std::ranges::all_of(name, is_name_letter))
    return name;
  std::string text = "`";
  for (const char letter : name) text.append(letter == '`' ? 2 : 1, letter);
  return text + "`";
}

std::string as_operand(const Expression& expression) {
  const std::string text = expression.to_string();
  return expression.kind == Expression::Kind::sum ? "(" + text + ")" : text;
}

std::span<const double> numbers_of(const Column& column) {
  if (column.is_text) {
    throw input_error("Column \"{}\" holds text, such as \"{}\", where the formula needs numbers.",
                      column.name, column.levels.empty() ? "" : column.levels.front());
  }
  return column.values;
}

Buffer<double> compute(const Expression& expression, const Table& table) {
  if (expression.is_column()) {
    const std::span<const double> values = numbers_of(table.column(expression.name));
    return {values.begin(), values.end()};
  }
  if (expression.kind == Expression::Kind::number) {
    Buffer<double> values(table.share.rows, expression.number);
    return values;
  }
  Buffer<double> values = compute(expression.arguments.front(), table);
  if (expression.kind == Expression::Kind::negation) {
    for (double& value : values) value = -value;
    return values;
  }
  const auto combine =
      expression.kind == Expression::Kind::sum
          ? +[](double a, double b) { return a + b; }
          : std::ranges::find(formula_functions(), expression.name, &Function::name)->combine;
  for (const Expression& argument : std::span(expression.arguments).subspan(1)) {
    ComputedColumns scratch;
    const std::span<const double> next = evaluate(argument, table, scratch);
    for (std::size_t row = 0; row < values.size(); ++row) {
      const double result = combine(values[row], next[row]);
      values[row] =
          is_missing(values[row]) || is_missing(next[row]) || std::isinf(result) ? kMissing : result;
    }
  }
  return values;
}

}  // namespace

std::span<const Function> formula_functions() {
  static constexpr std::array kFunctions{Function{"pmin", [](double a, double b) { return std::min(a, b); }},
                                         Function{"pmax", [](double a, double b) { return std::max(a, b); }}};
  return kFunctions;
}

std::string Expression::to_string() const {
  std::string text;
  switch (kind) {
    case Kind::column:
      return quoted(name);
    case Kind::number:
      return fmt::format("{}", number);
    case Kind::dot:
      return ".";
    case Kind::negation:
      return "-" + as_operand(arguments.front());
    case Kind::sum:
      text = as_operand(arguments.front());
      for (const Expression& argument : std::span(arguments).subspan(1)) {
        text += argument.kind == Kind::negation ? " - " + as_operand(argument.arguments.front())
                                                : " + " + as_operand(argument);
      }
      return text;
    case Kind::call:
      for (const Expression& argument : arguments) text += (text.empty() ? "" : ", ") + argument.to_string();
      return name + "(" + text + ")";
  }
  return text;
}

void Expression::collect_columns(std::vector<std::string>& names) const {
  if (is_column() && std::ranges::find(names, name) == names.end()) names.push_back(name);
  for (const Expression& argument : arguments) argument.collect_columns(names);
}

std::span<const double> evaluate(const Expression& expression, const Table& table,
                                 ComputedColumns& computed) {
  if (expression.is_column()) return numbers_of(table.column(expression.name));
  return *computed.emplace_back(std::make_shared<const Buffer<double>>(compute(expression, table)));
}

}  // namespace wearcast
