#include "wearcast/features/expression.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_set>

#include "history/terms.hpp"

namespace wearcast {
namespace {

using Kind = Expression::Kind;

std::string text_literal(const std::string& content) {
  std::string text = "\"";
  for (const char letter : content) {
    if (letter == '"' || letter == '\\') text += '\\';
    text += letter;
  }
  return text + '"';
}

Precedence precedence_of(const Expression& expression) {
  if (expression.kind == Kind::sum) return Precedence::sum;
  if (expression.kind == Kind::negation) return Precedence::sign;
  if (expression.kind != Kind::operation) return Precedence::atom;
  return expression.name == "!" ? Precedence::logical_not : operator_for(expression.name).precedence;
}

/// Adds parentheses if it binds less tightly than `least` or, with `strictly`, just as tightly.
std::string operand(const Expression& expression, Precedence least, bool strictly) {
  const Precedence own = precedence_of(expression);
  return own < least || (strictly && own == least) ? "(" + expression.to_string() + ")"
                                                   : expression.to_string();
}

std::string sum_text(const Expression& sum) {
  std::string text = operand(sum.arguments.front(), Precedence::sum, true);
  for (const Expression& part : std::span(sum.arguments).subspan(1)) {
    const bool subtracted = part.kind == Kind::negation;
    text += (subtracted ? " - " : " + ") +
            operand(subtracted ? part.arguments.front() : part, Precedence::sum, true);
  }
  return text;
}

std::string operation_text(const Expression& operation) {
  const Precedence own = precedence_of(operation);
  const std::string& symbol = operation.name;
  if (symbol == "!") return "!" + operand(operation.arguments.front(), Precedence::atom, false);
  const bool tight = symbol == ":" || symbol == "^" || symbol == "/" || symbol == "%%" || symbol == "%/%";
  std::string text =
      operand(operation.arguments.front(), own, own == Precedence::power || own == Precedence::comparison);
  for (const Expression& next : std::span(operation.arguments).subspan(1)) {
    text += tight ? symbol : " " + symbol + " ";
    text += own == Precedence::power ? operand(next, Precedence::sign, false) : operand(next, own, true);
  }
  return text;
}

std::vector<std::string> distinct_names(std::span<const Expression> expressions,
                                        void (Expression::*collect)(std::vector<std::string>&) const) {
  std::vector<std::string> names;
  std::unordered_set<std::string> known;
  for (const Expression& expression : expressions) {
    std::vector<std::string> own;
    (expression.*collect)(own);
    for (std::string& name : own) {
      if (known.insert(name).second) names.push_back(std::move(name));
    }
  }
  return names;
}

}  // namespace

std::string formula_name(const std::string& name) {
  if (!name.empty() && !is_digit(name[0]) && name[0] != '.' && std::ranges::all_of(name, is_name_byte) &&
      !value_of_word(name) && name != "NA")
    return name;
  std::string text = "`";
  for (const char letter : name) text.append(letter == '`' ? 2 : 1, letter);
  return text + "`";
}

bool Expression::is_logical() const {
  if (is_call("I")) return arguments.front().is_logical();
  return is_call("is.na") || is_operation("%in%") ||
         (kind == Kind::operation && precedence_of(*this) <= Precedence::comparison);
}

bool Expression::is_history() const { return kind == Kind::call && history_term(*this) != nullptr; }

std::string Expression::column_name() const { return is_column() ? name : '\n' + to_string(); }

const Expression* Expression::argument(std::string_view parameter) const {
  const auto named = [&](std::string_view wanted) {
    return std::ranges::find(arguments, wanted, &Expression::keyword);
  };
  if (named(parameter) != arguments.end()) return &*named(parameter);
  // The arguments without a name go, in order, to the parameters that were not named.
  auto next = named("");
  for (const std::string_view other : function_named(name)->parameters) {
    if (next == arguments.end()) break;
    if (other == parameter) return &*next;
    if (named(other) == arguments.end())
      next = std::ranges::find(next + 1, arguments.end(), "", &Expression::keyword);
  }
  return nullptr;
}

const Expression& Expression::input() const {
  static const Expression constant{.kind = Kind::number};
  const Expression* given = argument("x");
  return given != nullptr ? *given : constant;
}

std::string Expression::to_string() const {
  std::string text;
  switch (kind) {
    case Kind::column:
      return formula_name(name);
    case Kind::number:
      return name.empty() ? fmt::format("{}", number) : name;
    case Kind::text:
      return text_literal(name);
    case Kind::dot:
      return ".";
    case Kind::negation:
      return "-" + operand(arguments.front(), Precedence::sign, false);
    case Kind::sum:
      return sum_text(*this);
    case Kind::operation:
      return operation_text(*this);
    case Kind::call:
      for (const Expression& part : arguments) {
        text += text.empty() ? "" : ", ";
        text += (part.keyword.empty() ? "" : part.keyword + " = ") + part.to_string();
      }
      return name + "(" + text + ")";
  }
  return text;
}

void Expression::collect_stored(std::vector<std::string>& names) const {
  if (!is_stored()) {
    for (const Expression& part : arguments) part.collect_stored(names);
  } else if (std::ranges::find(names, column_name()) == names.end()) {
    names.push_back(column_name());
  }
}

std::optional<double> cap_of(const Expression& expression) {
  if (!expression.is_call("pmin") || expression.arguments.size() != 2) return std::nullopt;
  const auto constant = std::ranges::find(expression.arguments, Kind::number, &Expression::kind);
  return constant == expression.arguments.end() ? std::nullopt : std::optional(constant->number);
}

void Expression::collect_columns(std::vector<std::string>& names) const {
  if (is_column() && std::ranges::find(names, name) == names.end()) names.push_back(name);
  for (const Expression& part : arguments) part.collect_columns(names);
}

std::vector<std::string> columns_in(std::span<const Expression> expressions) {
  return distinct_names(expressions, &Expression::collect_columns);
}

std::vector<std::string> stored_in(std::span<const Expression> expressions) {
  return distinct_names(expressions, &Expression::collect_stored);
}

}  // namespace wearcast
