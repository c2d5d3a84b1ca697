#include "linear/solver/gram_factor.hpp"

#include <algorithm>
#include <cmath>

namespace wearcast::linear {
namespace {

/// `added(j)` goes on the diagonal.
Square factor_with(const Square& matrix, const std::vector<bool>& is_left_out, auto added) {
  std::vector<std::size_t> left_out;
  for (std::size_t j = 0; j < matrix.size; ++j) {
    if (is_left_out[j]) left_out.push_back(j);
  }
  Square upper = shifted_cholesky(matrix.size, [&](std::size_t i, std::span<double> row) {
    std::ranges::copy(matrix.row(i).subspan(i), row.begin());
    row[0] += added(i);
    for (const std::size_t j : left_out) {
      if (j > i) row[j - i] = 0;
    }
    if (is_left_out[i]) std::ranges::fill(row, 0.0);
  });
  for (const std::size_t j : left_out) upper(j, j) = 1;
  return upper;
}

/// What the errors in each column are in proportion to. Sums in fixed point and `shifted_cholesky` have
/// errors that do not shrink with a column, so one that small weights make very short counts as
/// ill-conditioned.
std::vector<double> column_lengths(const Gram& gram, const GramChanges& changes) {
  constexpr double kLeastLength = 1e-3;
  std::vector<double> lengths(gram.matrix.size);
  for (std::size_t j = 0; j < lengths.size(); ++j) {
    const double square = gram.matrix(j, j) + changes.ridge[j] * changes.ridge[j];
    lengths[j] = changes.is_left_out[j] || square == 0 ? 0 : std::max(kLeastLength, std::sqrt(square));
  }
  return lengths;
}

}  // namespace

Square factor_of(const Gram& gram, const GramChanges& changes) {
  return factor_with(gram.matrix, changes.is_left_out,
                     [&](std::size_t j) { return changes.ridge[j] * changes.ridge[j]; });
}

double condition_of(const Square& upper, const Gram& gram, const GramChanges& changes) {
  return condition(upper, column_lengths(gram, changes));
}

// Shifted Cholesky QR, twice. The inverse of the first factor turns the columns into nearly orthogonal ones,
// whose Gram matrix loses no digits. That would make sparse columns dense, so those that are far from
// depending on earlier ones stay as they are.
Square refined_factor(const Square& upper, const Gram& gram, const GramChanges& changes) {
  const std::size_t size = upper.size;
  const std::vector<double> lengths = column_lengths(gram, changes);
  Square combinations = solve_transposed(upper, identity(size));
  std::vector<std::size_t> replaced;
  std::vector<double> in_lengths(size);
  for (std::size_t j = 0; j < size; ++j) {
    const std::span<double> row = combinations.row(j);
    std::ranges::transform(row, lengths, in_lengths.begin(), std::multiplies());
    if ((*gram.columns)[j].run == nullptr || std::sqrt(dot(in_lengths, in_lengths)) > kConditionForErrors) {
      replaced.push_back(j);
    } else {
      std::ranges::fill(row, 0.0);
      row[j] = 1;
    }
  }
  Square matrix = gram.after_replacing(replaced, combinations);
  if (largest_magnitude(changes.ridge) > 0) {
    // The ridge is as one more row of data for each column.
    Square rows = combinations;
    for (std::size_t j = 0; j < size; ++j)
      std::ranges::transform(rows.row(j), changes.ridge, rows.row(j).begin(), std::multiplies());
    multiply(rows.view().read_only(), rows.view().read_only().transposed(), matrix.view(), Update::add,
             Part::upper);
  }
  Square second = factor_with(matrix, changes.is_left_out, [](std::size_t /*column*/) { return 0.0; });
  return transposed(solve_transposed(transposed(std::move(combinations)), transposed(std::move(second))));
}

}  // namespace wearcast::linear
