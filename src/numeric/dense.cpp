#include "wearcast/numeric/dense.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "portable_eigen.hpp"
#include "wearcast/core/exact_sum.hpp"

namespace wearcast::numeric {
namespace {

using Matrix = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
using Eigen::Index;
using Eigen::VectorXd;

auto view(auto& square) {
  // Eigen cuts products and solvers into blocks by these sizes, which decides the rounding.
  Eigen::setCpuCacheSizes(32 << 10, 512 << 10, 4 << 20);
  return Matrix::Map(square.values.data(), static_cast<Index>(square.size), static_cast<Index>(square.size));
}

VectorXd copy_of(std::span<const double> values) {
  return Eigen::Map<const VectorXd>(values.data(), static_cast<Index>(values.size()));
}

/// Calls `visit(first row, rows, columns from that row's diagonal on)` for bands of an upper triangle.
/// Leaving out the zeros to the left of each band saves two thirds of a product's or an inverse's work.
template <class Visit>
void for_each_band(const Square& upper, Visit visit) {
  constexpr Index kBandRows = 64;
  const auto size = static_cast<Index>(upper.size);
  for (Index first = 0; first < size; first += kBandRows)
    visit(first, std::min(kBandRows, size - first), size - first);
}

}  // namespace

double dot(std::span<const double> a, std::span<const double> b) {
  return lane_sum(a.size(), [&](std::size_t i) { return a[i] * b[i]; });
}

double largest_magnitude(std::span<const double> values) {
  double largest = 0;
  for (const double value : values) largest = std::max(largest, std::abs(value));
  return largest;
}

void add_scaled(std::span<double> sum, double factor, std::span<const double> values) {
  for (std::size_t i = 0; i < sum.size(); ++i) sum[i] += factor * values[i];
}

std::vector<double> difference(std::vector<double> to, std::span<const double> from) {
  add_scaled(to, -1, from);
  return to;
}

std::vector<double> multiply(const Square& matrix, std::span<const double> vector) {
  std::vector<double> image(matrix.size);
  for (std::size_t i = 0; i < matrix.size; ++i) image[i] = dot(matrix.row(i), vector);
  return image;
}

Square multiply_triangles(const Square& upper, const Square& other) {
  Square product(upper.size);
  for_each_band(upper, [&](Index first, Index rows, Index columns) {
    view(product).block(first, first, rows, columns).noalias() =
        view(upper).block(first, first, rows, columns) *
        view(other).bottomRightCorner(columns, columns).triangularView<Eigen::Upper>();
  });
  return product;
}

Square cross_product(const Square& upper) {
  Square product(upper.size);
  for (std::size_t k = 0; k < upper.size; ++k) {
    for (std::size_t i = k; i < upper.size; ++i)
      add_scaled(product.row(i).subspan(k), upper(k, i), upper.row(k).subspan(k));
  }
  return product;
}

Square shifted_cholesky(Square matrix) {
  auto entries = view(matrix);
  Eigen::LLT<Matrix, Eigen::Upper> cholesky;
  double shift = std::numeric_limits<double>::epsilon() * static_cast<double>(4 * matrix.size + 64);
  do {
    entries.diagonal().array() += shift * (entries.diagonal().array().abs() + 1e-6);
    shift *= 8;
  } while (cholesky.compute(entries).info() != Eigen::Success);
  entries = cholesky.matrixU();
  return matrix;
}

std::vector<double> solve(const Square& upper, std::span<const double> vector) {
  const VectorXd result = view(upper).triangularView<Eigen::Upper>().solve(copy_of(vector));
  return {result.begin(), result.end()};
}

std::vector<double> solve_transposed(const Square& upper, std::span<const double> vector) {
  const VectorXd result = view(upper).transpose().triangularView<Eigen::Lower>().solve(copy_of(vector));
  return {result.begin(), result.end()};
}

double condition(const Square& upper, std::span<const double> units) {
  Matrix inverse = copy_of(units).asDiagonal();
  for_each_band(upper, [&](Index first, Index rows, Index columns) {
    view(upper)
        .bottomRightCorner(columns, columns)
        .triangularView<Eigen::Upper>()
        .solveInPlace<Eigen::OnTheRight>(inverse.block(first, first, rows, columns));
  });
  return inverse.norm();
}

void update_qr(Square& upper, std::vector<double> row) {
  for (std::size_t j = 0; j < upper.size; ++j) {
    if (row[j] == 0) continue;
    const std::span<double> target = upper.row(j);
    const double length = std::sqrt(target[j] * target[j] + row[j] * row[j]);
    const double cosine = target[j] / length;
    const double sine = row[j] / length;
    for (std::size_t k = j; k < upper.size; ++k) {
      const double kept = cosine * target[k] + sine * row[k];
      row[k] = cosine * row[k] - sine * target[k];
      target[k] = kept;
    }
  }
}

std::vector<double> eigendecompose(Square& matrix) {
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(view(matrix));
  view(matrix) = solver.eigenvectors().transpose();
  return {solver.eigenvalues().begin(), solver.eigenvalues().end()};
}

}  // namespace wearcast::numeric
