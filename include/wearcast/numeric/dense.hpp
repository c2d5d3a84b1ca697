#pragma once

// Algebra on vectors and small square matrices, with the same bits on every CPU. A parameter called `upper`
// is an upper triangular matrix.

#include <span>
#include <vector>

#include "wearcast/core/buffer.hpp"

namespace wearcast::numeric {

double dot(std::span<const double> a, std::span<const double> b);
double largest_magnitude(std::span<const double> values);
/// `sum += factor * values`
void add_scaled(std::span<double> sum, double factor, std::span<const double> values);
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
};

std::vector<double> multiply(const Square& matrix, std::span<const double> vector);
Square multiply_triangles(const Square& upper, const Square& other);
/// The transpose of `upper` times `upper`.
Square cross_product(const Square& upper);

/// The upper Cholesky factor of a symmetric matrix, of which it reads the upper triangle. The diagonal is
/// first raised just above its rounding error, so that a singular matrix has a factor too.
Square shifted_cholesky(Square matrix);
std::vector<double> solve(const Square& upper, std::span<const double> vector);
std::vector<double> solve_transposed(const Square& upper, std::span<const double> vector);
/// An estimate of the condition number: the norm of the inverse, with each column in the given units.
double condition(const Square& upper, std::span<const double> units);
/// Updates the R of a QR decomposition for one more row of data, by Givens rotations.
void update_qr(Square& upper, std::vector<double> row);

/// Replaces a symmetric matrix, of which it reads the lower triangle, by one with an eigenvector in each row.
/// Returns their eigenvalues, which ascend.
std::vector<double> eigendecompose(Square& matrix);

}  // namespace wearcast::numeric
