#pragma once

#include <algorithm>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "wearcast/features/design.hpp"

namespace wearcast {

/// A node of a parsed formula.
struct Expression {
  /// A sum has any number of arguments, and subtracts those that are negations.
  enum class Kind { column, number, text, dot, sum, negation, operation, call };

  Kind kind = Kind::column;
  /// A column, operator or function's name, a text's content, or the word for a number such as TRUE.
  std::string name;
  double number = 0;
  std::vector<Expression> arguments;
  /// The name that a call's argument was given under, as in `raw = TRUE`.
  std::string keyword;

  bool is_column() const { return kind == Kind::column; }
  bool is_operation(std::string_view symbol) const { return kind == Kind::operation && name == symbol; }
  bool is_call(std::string_view function) const { return kind == Kind::call && name == function; }
  /// Whether its values are TRUE and FALSE, which count as 1 and 0.
  bool is_logical() const;
  /// Whether it is a call such as `roll_mean`, which depends on a tool's earlier rows.
  bool is_history() const;
  /// Whether it is a history term or the shorthand `history`.
  bool is_history_or_shorthand() const { return is_history() || is_call("history"); }
  /// Whether it is a call that stands for one call on each column if its x has a `.`.
  bool takes_dot() const { return is_history_or_shorthand() || is_call("when"); }
  /// Whether its values are a column of the table: a file's, or that of a history term or of `remaining`.
  bool is_stored() const { return is_column() || is_history() || is_call("remaining"); }
  /// The name of a stored expression's column. Computed ones start with a line feed, which no file's can.
  std::string column_name() const;
  /// A call's argument for the function's parameter of that name, or null.
  const Expression* argument(std::string_view parameter) const;
  /// The x of a history term. `age()` has none, and gets a constant.
  const Expression& input() const;
  /// Whether the test holds for it or for any part of it.
  template <class Test>
  bool contains(const Test& test) const {
    return std::invoke(test, *this) ||
           std::ranges::any_of(arguments, [&](const Expression& part) { return part.contains(test); });
  }

  /// Text that parses back to this expression, spaced as R prints it.
  std::string to_string() const;
  /// As `to_string`, but a lone column has no backquotes.
  std::string title() const { return is_column() ? name : to_string(); }
  /// Appends the data's columns that it reads, unless `names` has them.
  void collect_columns(std::vector<std::string>& names) const;
  /// Appends the `column_name` of its outermost stored parts, unless `names` has them.
  void collect_stored(std::vector<std::string>& names) const;
};

/// What `collect_columns` and `collect_stored` give for each in turn, in a time proportional to their number.
std::vector<std::string> columns_in(std::span<const Expression> expressions);
std::vector<std::string> stored_in(std::span<const Expression> expressions);

/// A column's name as formulas write it, in backquotes if need be.
std::string formula_name(const std::string& name);

/// The expression's number for each row of the share: the table's own column, or one added to `computed`.
/// Missing values pass on as in R, and a result that is not finite is missing too. Text is an input error.
std::span<const double> evaluate(const Expression& expression, const Table& table, ComputedColumns& computed);

/// The value of an expression without columns, or the values of `c(...)`. They may be infinite.
std::vector<double> constants_of(const Expression& expression);

/// The constant, if the expression is `pmin(x, constant)`.
std::optional<double> cap_of(const Expression& expression);

/// If it is a comparison such as `time >= "2024-01-31"`, of a column and a date that can be read in only one
/// way, that date.
const Expression* date_bound_of(const Expression& comparison);

/// The rows in which a comparison holds. Throws an input error if the expression is no comparison.
RowMask rows_where(const Expression& condition, const Table& table);

/// The rows in which the expression has no finite value although no cell is missing, as in log(0). The gaps
/// that `when` makes do not count.
RowMask undefined_rows(const Expression& expression, const Table& table);

}  // namespace wearcast
