#pragma once

// Terms over a tool's earlier rows. They are computed for all rows at once, and join the table as columns.

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "wearcast/features/conditions.hpp"
#include "wearcast/features/formula.hpp"
#include "wearcast/table/series.hpp"

namespace wearcast {

inline constexpr std::size_t kLongestWindow = 1000000;

/// How the mean of equal values is computed. Models of version 1 may have splits on its rounding errors.
enum class MeanRounding { exact_if_equal, always_rounded };

/// The state of a history term's call, which takes the values of its `input`.
std::unique_ptr<RowState> history_state(const Expression& call,
                                        MeanRounding means = MeanRounding::exact_if_equal);

/// Whether it is a call such as `time_since`, which works on the times of a signal's reports. A report is a
/// value that is not missing. Such a term sees every row, even with resampling.
bool is_timing_term(const Expression& expression);

/// How many terms `history(x)` stands for.
std::size_t standard_term_count();

/// Whether it contains a term, such as `drift`, that takes a tool's first rows as new.
bool counts_from_start(const Expression& expression);

/// Replaces each `history(x)` among the features by the standard terms of x, and drops the terms in
/// `for_numbers_only` whose column is text.
void expand_history(const Table& table, Terms& terms);

/// Which tool each row is from, and when.
struct Timeline {
  const Column& tools;
  /// Without an order column, rows count in the input's order.
  OptionalColumn order;
  /// If positive, the rows are resampled to this step of the order.
  double step = 0;
  MeanRounding means = MeanRounding::exact_if_equal;
  /// Filled by `series`.
  mutable std::optional<Series> sorted;

  /// Collective. The rows are sorted once, however often it is called.
  const Series& series(const Communicator& comm) const {
    return sorted ? *sorted : sorted.emplace(comm, tools.values, tools.levels.size(), order);
  }
};

/// Every history term in the expressions, once, and after those inside it.
std::vector<Expression> history_calls(std::span<const Expression> expressions);
/// Those that are not inside another.
std::vector<Expression> outermost_history_calls(std::span<const Expression> expressions);

/// How many rows pass before the windows of all history terms in the expressions are full.
double rows_to_fill_windows(std::span<const Expression> expressions);

/// What the history terms in the expressions work on, each once: the largest parts of their inputs that
/// depend on the current row alone. Comparisons and the tests of `when` and `ifelse` are none.
std::vector<Expression> history_signals(std::span<const Expression> expressions);

/// Gives the history terms of some expressions their signals, adjusted for the operating conditions.
class AdjustedSignals {
 public:
  AdjustedSignals(ConditionAdjustment adjustment, std::span<const Expression> expressions);

  /// Adds a column for each signal that is adjusted.
  void add_columns(Table& table) const;
  /// The `input` of one of the terms, with those columns in place of their signals.
  Expression input_of(const Expression& call) const;

 private:
  static std::string column_name(const Expression& signal);

  ConditionAdjustment adjustment_;
  std::vector<Expression> signals_;
};

/// Collective. Adds the column of each history term in the expressions that is not inside another.
void add_history(const Communicator& comm, const Timeline& timeline, std::span<const Expression> expressions,
                 Table& table, const ConditionAdjustment& adjustment = {});

}  // namespace wearcast
