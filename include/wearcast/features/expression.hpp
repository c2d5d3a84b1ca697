#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "wearcast/features/design.hpp"

namespace wearcast {

/// A node of a parsed formula.
struct Expression {
  enum class Kind { column, number, dot, sum, negation, call };

  Kind kind = Kind::column;
  /// Of the column or the function.
  std::string name;
  double number = 0;
  std::vector<Expression> arguments;

  bool is_column() const { return kind == Kind::column; }
  /// Text that parses back to this expression.
  std::string to_string() const;
  /// As `to_string`, but a lone column has no backquotes.
  std::string title() const { return is_column() ? name : to_string(); }
  /// Adds the columns that it reads and `names` lacks.
  void collect_columns(std::vector<std::string>& names) const;
};

/// A function that formulas can call. It folds its arguments from the left, row by row.
struct Function {
  std::string_view name;
  double (*combine)(double, double);
};

std::span<const Function> formula_functions();

using ComputedColumns = std::vector<std::shared_ptr<const Buffer<double>>>;

/// The expression's number for each row of the share: the table's own column, or one added to `computed`.
/// A missing argument gives a missing result. Text is an input error.
std::span<const double> evaluate(const Expression& expression, const Table& table, ComputedColumns& computed);

}  // namespace wearcast
