#pragma once

// Terms over a tool's earlier rows. They are computed once for all rows and join the table as columns, since
// they have nothing to fit.

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "wearcast/features/formula.hpp"
#include "wearcast/table/series.hpp"

namespace wearcast {

inline constexpr std::size_t kLongestWindow = 1000000;

/// Models of version 1 were trained on means that round equal values too, and may have splits on that.
enum class Means { exact_if_equal, always_rounded };

/// For a call of which `is_history` holds. It takes the values of the call's first argument.
std::unique_ptr<RowState> history_state(const Expression& call, Means means = Means::exact_if_equal);

/// Whether some part is `drift` or `cumsum`, which take a tool's first rows as new.
bool counts_from_start(const Expression& expression);

/// Replaces each `history(x)` among the features by the standard terms of x, and drops `for_numbers_only` of
/// text.
void expand_history(const Table& table, Terms& terms);

/// Which tool each row is from, and when.
struct Timeline {
  const Column& tools;
  /// Without one, the input's order serves.
  OptionalColumn order;
  /// If positive, the terms see a row at each such step of the order, which holds the latest values.
  double step = 0;
  Means means = Means::exact_if_equal;
  /// Filled by `series`.
  mutable std::optional<Series> sorted;

  /// Collective. The rows are sorted once, however often it is called.
  const Series& series(const Communicator& comm) const {
    return sorted ? *sorted : sorted.emplace(comm, tools.values, tools.levels.size(), order);
  }
};

/// Every history term in the expressions, once, and after those inside it.
std::vector<Expression> history_calls(std::span<const Expression> expressions);

/// Collective. Adds the column of each history term in the expressions that is not inside another.
void add_history(const Communicator& comm, const Timeline& timeline, std::span<const Expression> expressions,
                 Table& table);

}  // namespace wearcast
