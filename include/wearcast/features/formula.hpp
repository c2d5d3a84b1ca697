#pragma once

#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "wearcast/core/parameters.hpp"
#include "wearcast/features/expression.hpp"

namespace wearcast {

/// `label ~ terms`, as typed.
struct Formula {
  Expression label;
  Expression terms;
};

/// Both throw an input error that points at the place of a mistake. Only a forecast may have a `.` on the
/// left, and a detector has nothing there.
Formula parse_formula(std::string_view text, Task task = Task::regression);
Expression parse_expression(std::string_view text, std::string_view subject = "the formula");

/// Whether it starts with "~", as a detector's does.
bool lacks_label(std::string_view formula);

inline constexpr std::size_t kMostInteractions = 5000;

/// A formula with its operators worked out, and with names spelled as the data spells them.
struct Terms {
  Expression label;
  /// In R's order: single variables, then interactions of two, and so on. An interaction is a ":" operation.
  std::vector<Expression> features;
  /// The arguments of `offset`.
  std::vector<Expression> offsets;
  bool intercept = true;
  /// The columns that `.` brought in, and those that it did not. Both are empty without a `.`.
  std::vector<std::string> dot_took;
  std::vector<std::string> dot_left_out;
  /// The printed history terms that came from one call on several columns. Those of text columns are dropped.
  std::set<std::string> for_numbers_only;
  /// The printed terms that follow a minus, which `history` must leave out too.
  std::set<std::string> removed;
};

/// An interaction's variables, or else the term itself.
std::span<const Expression> variables_of(const Expression& term);

/// The x inside any number of history terms and calls of `when`, or else the variable itself.
const Expression& innermost_input(const Expression& variable);

/// `.` stands for the `columns` that are neither `reserved` nor part of the label or of an offset.
/// `source` names the data in the message about an unknown column.
Terms expand_formula(const Formula& formula, std::span<const std::string> columns,
                     std::span<const std::string> reserved, std::string_view source);

/// The left side lists the signals to forecast, and there `.` also leaves out the columns that are
/// `not_numbers`. The label becomes the sum of the signals, and the first features are `ffill` of each.
Terms expand_forecast_formula(const Formula& formula, std::span<const std::string> columns,
                              std::span<const std::string> reserved, std::span<const std::string> not_numbers,
                              std::string_view source);

/// Each term is a signal to watch. `.` leaves out the columns that are `not_numbers`, and every other column
/// becomes its `ffill`.
Terms expand_anomaly_formula(const Formula& formula, std::span<const std::string> columns,
                             std::span<const std::string> reserved, std::span<const std::string> not_numbers,
                             std::string_view source);

/// `wanted` as `columns` spells it. Throws an input error that suggests a similar name.
const std::string& resolve_column(std::span<const std::string> columns, std::string_view wanted,
                                  std::string_view source);
/// Applies `resolve_column` to each column in an expression.
void resolve_columns(Expression& expression, std::span<const std::string> columns, std::string_view source);

}  // namespace wearcast
