#pragma once

#include <span>
#include <string>
#include <vector>

#include "wearcast/features/expression.hpp"

namespace wearcast {

inline constexpr std::size_t kMostIntervals = 1000;
inline constexpr std::size_t kMostFactorLevels = 10000;
inline constexpr std::size_t kHighestDegree = 25;

/// A label or one part of a term, with what was fitted for it.
struct Variable {
  enum class Kind { number, category, polynomial };

  Expression expression;
  Kind kind = Kind::number;
  /// A category's levels: texts in byte order, and numbers and intervals in ascending order. `relevel` moves
  /// one to the front.
  std::vector<std::string> levels;
  /// The interval edges of `cut` and `qcut`.
  std::vector<double> breaks;
  /// An orthogonal polynomial's columns follow from q[0] = 1 / norms[0] by
  /// q[k + 1] = ((x - centres[k]) q[k] - norms[k] q[k - 1]) / norms[k + 1].
  std::vector<double> centres;
  std::vector<double> norms;

  /// The numbers that it is made from: x in `poly(x, 2)`, `cut(x, 3)` and `factor(x)`.
  const Expression& input() const;
  /// 1 unless it is a polynomial.
  std::size_t degree() const;
  /// Throws an input error unless the fitted values are as many as the expression calls for.
  void check() const;

  /// A category's position in `levels` for each row. It is missing for a level that is not there.
  Buffer<double> codes(const Table& table) const;
  /// The columns of a polynomial, given its input.
  std::vector<Buffer<double>> powers(std::span<const double> input) const;
};

/// Whether it is a text column, `factor`, `cut`, `qcut` or a comparison.
bool is_category(const Expression& expression, const Table& table);

/// Collective. A category gets the levels that the masked rows have, or the `most_levels` commonest.
Variable fit_variable(const Communicator& comm, const Table& table, const Expression& expression,
                      const RowMask& rows, std::size_t most_levels);

/// Collective. How many masked rows have each of `count` codes.
std::vector<std::int64_t> count_codes(const Communicator& comm, std::span<const double> codes,
                                      const RowMask& rows, std::size_t count);

/// Up to `most` of the codes that occur, the commonest first.
std::vector<std::size_t> commonest_codes(std::span<const std::int64_t> counts, std::size_t most);

}  // namespace wearcast
