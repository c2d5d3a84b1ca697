#pragma once

#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "wearcast/features/expression.hpp"

namespace wearcast {

/// `label ~ terms`, as typed.
struct Formula {
  Expression label;
  Expression terms;
};

/// Both throw an input error that points at the place of a mistake.
Formula parse_formula(std::string_view text);
Expression parse_expression(std::string_view text, std::string_view subject = "the formula");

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
  /// The history terms that stand for several columns, as text. They pass over those that turn out to be
  /// text.
  std::set<std::string> for_numbers_only;
  /// What follows a minus, as text, so that `history` can leave it out too.
  std::set<std::string> removed;
};

/// The term itself, unless it is an interaction.
std::span<const Expression> variables_of(const Expression& term);

/// What a history term, or several nested ones, are of; otherwise the variable itself.
const Expression& innermost_input(const Expression& variable);

/// `.` stands for the `columns` that are neither `reserved` nor part of the label or of an offset.
/// `source` names the data in the message about an unknown column.
Terms expand_formula(const Formula& formula, std::span<const std::string> columns,
                     std::span<const std::string> reserved, std::string_view source);

/// `wanted` as `columns` spells it. Throws an input error that suggests a similar name.
const std::string& resolve_column(std::span<const std::string> columns, std::string_view wanted,
                                  std::string_view source);
/// The same for each column in an expression.
void resolve_columns(Expression& expression, std::span<const std::string> columns, std::string_view source);

}  // namespace wearcast
