#include "wearcast/features/formula.hpp"

#include <algorithm>
#include <set>

#include "wearcast/core/error.hpp"
#include "wearcast/core/names.hpp"

namespace wearcast {
namespace {

using Kind = Expression::Kind;

void respell(Expression& expression, std::span<const std::string> columns, std::string_view source) {
  if (expression.is_column()) expression.name = resolve_column(columns, expression.name, source);
  for (Expression& argument : expression.arguments) respell(argument, columns, source);
}

bool has_dot(const Expression& expression) {
  return expression.kind == Kind::dot || std::ranges::any_of(expression.arguments, has_dot);
}

std::set<std::string> spellings(const std::vector<Expression>& terms) {
  std::set<std::string> all;
  for (const Expression& term : terms) all.insert(term.to_string());
  return all;
}

[[noreturn]] void refuse_number(const Expression& term) {
  throw input_error("The formula's \"{}\" is not a feature. Every model has an intercept.", term.to_string());
}

/// Adds and removes terms from the left, as R does. A term may come out more than once.
std::vector<Expression> list_terms(const Expression& expression, const std::vector<Expression>& dot) {
  if (expression.kind == Kind::dot) return dot;
  if (expression.kind == Kind::number) {
    if (expression.number != 1) refuse_number(expression);
    return {};
  }
  if (expression.kind == Kind::negation) {
    throw input_error("The formula's \"{}\" has nothing to be taken from. Did you mean \". {}\"?",
                      expression.to_string(), expression.to_string());
  }
  if (expression.kind != Kind::sum) return {expression};

  std::vector<Expression> terms;
  for (const Expression& part : expression.arguments) {
    if (part.kind != Kind::negation || &part == &expression.arguments.front()) {
      std::ranges::move(list_terms(part, dot), std::back_inserter(terms));
      continue;
    }
    if (part.arguments.front().kind == Kind::number) refuse_number(part);
    const std::set<std::string> removed = spellings(list_terms(part.arguments.front(), dot));
    std::erase_if(terms, [&](const Expression& term) { return removed.contains(term.to_string()); });
  }
  return terms;
}

}  // namespace

const std::string& resolve_column(std::span<const std::string> columns, std::string_view wanted,
                                  std::string_view source) {
  if (const auto position = find_name(columns, wanted)) return columns[*position];
  const std::string hint = suggestion(columns, wanted);
  throw input_error("No column \"{}\" in {}.{}", wanted, source,
                    hint.empty() ? " It has " + list_names(columns, 20) + "." : hint);
}

Terms expand_formula(const Formula& formula, std::span<const std::string> columns,
                     std::span<const std::string> reserved, std::string_view source) {
  Terms terms{.label = formula.label};
  Expression right = formula.terms;
  respell(terms.label, columns, source);
  respell(right, columns, source);

  std::vector<std::string> label_columns;
  terms.label.collect_columns(label_columns);
  if (label_columns.empty())
    throw input_error("The formula's label, {}, names no column.", terms.label.title());
  std::set<std::string> excluded(reserved.begin(), reserved.end());
  excluded.insert(label_columns.begin(), label_columns.end());
  std::vector<Expression> dot;
  for (const std::string& name : columns) {
    if (!excluded.contains(name)) dot.push_back({.name = name});
  }

  std::set<std::string> taken;
  for (Expression& term : list_terms(right, dot)) {
    if (taken.insert(term.to_string()).second) terms.features.push_back(std::move(term));
  }
  if (taken.contains(terms.label.to_string())) {
    throw input_error("The label, {}, cannot be a feature too.", terms.label.title());
  }
  if (has_dot(right)) {
    for (const std::string& name : columns) {
      if (!taken.contains(Expression{.name = name}.to_string())) {
        terms.dot_left_out.push_back(name);
      } else if (!excluded.contains(name)) {
        terms.dot_took.push_back(name);
      }
    }
  }
  return terms;
}

}  // namespace wearcast
