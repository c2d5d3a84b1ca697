#pragma once

#include "formula/syntax.hpp"
#include "wearcast/features/history.hpp"

namespace wearcast {

/// A function of a tool's rows so far. Its first parameter is "x".
struct HistoryTerm {
  Function signature;
  /// Checks the call's other arguments, and throws an input error at a wrong one.
  std::unique_ptr<RowState> (*make_state)(const Expression& call, MeanRounding means);
  /// What `history(x, n)` adds of this term, with {x}, {n}, {half}, {twice} and {thrice} filled in.
  std::vector<std::string_view> standard_calls;
  /// Whether it takes a tool's first rows as new, so that its log must start there.
  bool counts_from_start = false;
  /// Whether it leaves out the current row, so that it may be applied to the label.
  bool skips_current_row = false;
  /// Whether it varies even if x is constant.
  bool accumulates = false;
  /// Whether its result is in the unit of x.
  bool keeps_unit = true;
  /// Whether its result is about the current row, so that a row which `when` skips has none.
  bool needs_current_row = false;
  /// Whether its n counts the rows before the current one, and not a window that ends with it.
  bool counts_rows_back = false;
  /// Whether it is a timing term, whose state takes each row's order.
  bool takes_times = false;
};

std::span<const HistoryTerm> history_terms();
/// Null unless the expression is a call of a history term.
const HistoryTerm* history_term(const Expression& expression);

}  // namespace wearcast
