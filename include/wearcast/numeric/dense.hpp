#pragma once

// Algebra on vectors and square matrices, with the same bits on every CPU. A parameter called `upper`
// is an upper triangular matrix.

#include <functional>
#include <span>
#include <vector>

#include "wearcast/core/buffer.hpp"
#include "wearcast/numeric/matrix_product.hpp"

namespace wearcast::numeric {

/// Summed in the order of `lane_sum`.
double dot(std::span<const double> a, std::span<const double> b);
double largest_magnitude(std::span<const double> values);
/// `sum += factor * values`
void add_scaled(std::span<double> sum, double factor, std::span<const double> values);
/// Turns each pair (a, b) into (cosine * a + sine * b, cosine * b - sine * a).
void rotate(std::span<double> a, std::span<double> b, double cosine, double sine);
std::vector<double> difference(std::vector<double> to, std::span<const double> from);

/// Stored by rows.
struct Square {
  std::size_t size = 0;
  Buffer<double> values;

  Square() = default;
  explicit Square(std::size_t rows) : size(rows), values(rows * rows, 0.0) {}

  double& operator()(std::size_t row, std::size_t column) { return values[row * size + column]; }
  double operator()(std::size_t row, std::size_t column) const { return values[row * size + column]; }
  std::span<double> row(std::size_t index) { return {&values[index * size], size}; }
  std::span<const double> row(std::size_t index) const { return {&values[index * size], size}; }
  MatrixView<double> view() { return {values.data(), size, size}; }
  MatrixView<const double> view() const { return {values.data(), size, size}; }
};

Square identity(std::size_t size);
Square transposed(Square matrix);
std::vector<double> multiply(const Square& matrix, std::span<const double> vector);
/// The transpose of `upper` times `upper`.
Square cross_product(const Square& upper);

/// Writes a row of a symmetric matrix, from its diagonal on.
using RowWriter = std::function<void(std::size_t row, std::span<double> values)>;
/// The upper Cholesky factor of a symmetric matrix. The diagonal is first raised just above its rounding
/// error, so that a singular matrix has a factor too.
Square shifted_cholesky(std::size_t size, const RowWriter& write_row);

std::vector<double> solve(const Square& upper, std::span<const double> vector);
std::vector<double> solve_transposed(const Square& upper, std::span<const double> vector);
/// Solves for each column of a lower triangle. For the identity, the result's rows are the columns of the
/// inverse of `upper`.
Square solve_transposed(const Square& upper, Square lower);
/// An estimate of the condition number, good to a factor of about 2: the spectral norm of the inverse, with
/// each column in the given units.
double condition(const Square& upper, std::span<const double> units);
/// Makes a Cholesky factor that of the same matrix with the identity's row and column at `position`.
void remove_variable(Square& upper, std::size_t position);

}  // namespace wearcast::numeric
