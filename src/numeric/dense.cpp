// Factorisations and solves halve their matrix again and again, so that nearly all work is matrix products.
#include "wearcast/numeric/dense.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

namespace wearcast::numeric {
namespace {

using View = MatrixView<double>;
using ConstView = MatrixView<const double>;

/// A triangle this small is taken row by row. Larger ones are cut at a multiple of it, which suits the
/// product's tiles.
constexpr std::size_t kSmallTriangle = 12;
/// Leaving out the zeros beside each band of a triangle saves up to two thirds of the work.
constexpr std::size_t kBand = 192;

std::size_t first_half(std::size_t size) {
  return (size / 2 + kSmallTriangle - 1) / kSmallTriangle * kSmallTriangle;
}

std::span<double> row_of(View matrix, std::size_t row) { return {&matrix(row, 0), matrix.columns}; }

/// Replaces each column by its solution. The rows of `sides` are contiguous.
void solve_transposed_in_place(ConstView upper, View sides) {
  if (upper.rows <= kSmallTriangle) {
    for (std::size_t i = 0; i < upper.rows; ++i) {
      for (std::size_t k = 0; k < i; ++k) add_scaled(row_of(sides, i), -upper(k, i), row_of(sides, k));
      const double inverse = 1 / upper(i, i);
      for (double& value : row_of(sides, i)) value *= inverse;
    }
    return;
  }
  const std::size_t half = first_half(upper.rows);
  const std::size_t rest = upper.rows - half;
  const View top = sides.block(0, 0, half, sides.columns);
  const View bottom = sides.block(half, 0, rest, sides.columns);
  solve_transposed_in_place(upper.block(0, 0, half, half), top);
  multiply(upper.block(0, half, half, rest).transposed(), top.read_only(), bottom, Update::subtract);
  solve_transposed_in_place(upper.block(half, half, rest, rest), bottom);
}

/// Fails at a pivot that is not above its element of `least`.
bool factorize_in_place(View matrix, std::span<const double> least) {
  if (matrix.rows == 0) return true;
  if (matrix.rows == 1) {
    const double pivot = matrix(0, 0);
    matrix(0, 0) = std::sqrt(pivot);
    return !(pivot <= least[0]) || std::isinf(least[0]);
  }
  const std::size_t half = matrix.rows <= kSmallTriangle ? matrix.rows / 2 : first_half(matrix.rows);
  const std::size_t rest = matrix.rows - half;
  const View corner = matrix.block(0, 0, half, half);
  const View side = matrix.block(0, half, half, rest);
  const View remainder = matrix.block(half, half, rest, rest);
  if (!factorize_in_place(corner, least)) return false;
  solve_transposed_in_place(corner.read_only(), side);
  multiply(side.read_only().transposed(), side.read_only(), remainder, Update::subtract, Part::upper);
  return factorize_in_place(remainder, least.subspan(half));
}

}  // namespace

Square identity(std::size_t size) {
  Square matrix(size);
  for (std::size_t i = 0; i < size; ++i) matrix(i, i) = 1;
  return matrix;
}

Square transposed(Square matrix) {
  // A few rows at a time use whole cache lines of the columns.
  constexpr std::size_t kRows = 16;
  for (std::size_t first = 0; first < matrix.size; first += kRows) {
    for (std::size_t j = first; j < matrix.size; ++j) {
      for (std::size_t i = first; i < std::min(j, first + kRows); ++i) std::swap(matrix(i, j), matrix(j, i));
    }
  }
  return matrix;
}

std::vector<double> multiply(const Square& matrix, std::span<const double> vector) {
  std::vector<double> image(matrix.size);
  for (std::size_t i = 0; i < matrix.size; ++i) image[i] = dot(matrix.row(i), vector);
  return image;
}

Square cross_product(const Square& upper) {
  Square product(upper.size);
  for (std::size_t first = 0; first < upper.size; first += kBand) {
    const std::size_t rest = upper.size - first;
    const ConstView band = upper.view().block(first, first, std::min(kBand, rest), rest);
    multiply(band.transposed(), band, product.view().block(first, first, rest, rest), Update::add);
  }
  return product;
}

Square shifted_cholesky(std::size_t size, const RowWriter& write_row) {
  Square upper(size);
  std::vector<double> least(size);
  // Rounding errors of random signs add up with the square root of their number.
  double shift = std::numeric_limits<double>::epsilon() * (64 + 16 * std::sqrt(static_cast<double>(size)));
  do {
    for (std::size_t i = 0; i < size; ++i) {
      write_row(i, upper.row(i).subspan(i));
      const double added = shift * (std::abs(upper(i, i)) + 1e-6);
      upper(i, i) += added;
      // Without rounding, no pivot would be below what was added.
      least[i] = added / 2;
    }
    shift *= 8;
  } while (!factorize_in_place(upper.view(), least));
  return upper;
}

std::vector<double> solve(const Square& upper, std::span<const double> vector) {
  std::vector<double> result(vector.begin(), vector.end());
  for (std::size_t i = upper.size; i-- > 0;)
    result[i] =
        (result[i] - dot(upper.row(i).subspan(i + 1), std::span(result).subspan(i + 1))) / upper(i, i);
  return result;
}

std::vector<double> solve_transposed(const Square& upper, std::span<const double> vector) {
  std::vector<double> result(vector.begin(), vector.end());
  for (std::size_t i = 0; i < upper.size; ++i) {
    result[i] /= upper(i, i);
    add_scaled(std::span(result).subspan(i + 1), -result[i], upper.row(i).subspan(i + 1));
  }
  return result;
}

Square solve_transposed(const Square& upper, Square lower) {
  for (std::size_t first = 0; first < upper.size; first += kBand) {
    const std::size_t rest = upper.size - first;
    solve_transposed_in_place(upper.view().block(first, first, rest, rest),
                              lower.view().block(first, first, rest, std::min(kBand, rest)));
  }
  return lower;
}

// The power method, from a start that has no pattern in common with real data.
double condition(const Square& upper, std::span<const double> units) {
  constexpr int kSteps = 5;
  std::vector<double> vector(upper.size);
  for (std::size_t i = 0; i < vector.size(); ++i)
    vector[i] = std::fmod(static_cast<double>((i + 1) * (i + 1)) * std::numbers::phi, 1) - 0.4;
  const auto in_units = [&](std::vector<double> values) {
    std::ranges::transform(values, units, values.begin(), std::multiplies());
    return values;
  };
  double length = std::sqrt(dot(vector, vector));
  for (int step = 0; step < kSteps && length > 0; ++step) {
    for (double& value : vector) value /= length;
    vector = step % 2 == 0 ? in_units(solve(upper, vector)) : solve_transposed(upper, in_units(vector));
    length = std::sqrt(dot(vector, vector));
  }
  return length;
}

// Givens rotations share the variable's row out among the later ones.
void remove_variable(Square& upper, std::size_t position) {
  for (std::size_t i = 0; i <= position; ++i) upper(i, position) = 0;
  const std::span<double> row = upper.row(position);
  for (std::size_t j = position + 1; j < upper.size; ++j) {
    if (row[j] == 0) continue;
    const double length = std::sqrt(upper(j, j) * upper(j, j) + row[j] * row[j]);
    rotate(upper.row(j).subspan(j), row.subspan(j), upper(j, j) / length, row[j] / length);
    row[j] = 0;
  }
  row[position] = 1;
}

}  // namespace wearcast::numeric
