#pragma once

// Algebra on small square matrices, with the same bits on every CPU.

#include <span>
#include <vector>

#include "wearcast/core/buffer.hpp"

namespace wearcast::linear {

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
/// The transpose times the matrix.
Square square_of(const Square& upper);

/// Cholesky's upper factor of a symmetric matrix's upper triangle, after raising the diagonal just above its
/// rounding so that a singular matrix has one.
Square shifted_cholesky(Square matrix);
std::vector<double> solve(const Square& upper, std::span<const double> vector);
std::vector<double> solve_transposed(const Square& upper, std::span<const double> vector);

/// The norm of the triangle's inverse, with each column in the given units.
double condition(const Square& upper, std::span<const double> units);
/// Makes the triangle that of the data with one more row, by Givens rotations.
void absorb_row(Square& upper, std::vector<double> row);

}  // namespace wearcast::linear
