#include "linear/whitening.hpp"

#include <Eigen/Cholesky>
#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <limits>

namespace wearcast::linear {
namespace {

using Matrix = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
using Eigen::Index;
using Eigen::VectorXd;

constexpr double kEpsilon = std::numeric_limits<double>::epsilon();
/// A column is dependent if earlier ones leave less than this share of its spread unexplained, as in R.
constexpr double kDependence = 1e-7;
/// Up to this condition number, one pass gives a root whose weakest direction still has about six digits.
constexpr double kOnePassCondition = 1e3;

/// Eigen cuts its products by the CPU's cache sizes, and the cuts decide the rounding.
void pin_cache_sizes() { Eigen::setCpuCacheSizes(32 << 10, 512 << 10, 4 << 20); }

// Eigen's rounding also depends on alignment, so it sees only buffers and vectors of its own.
Eigen::Map<Matrix> view(Buffer<double>& square, std::size_t size) {
  return {square.data(), static_cast<Index>(size), static_cast<Index>(size)};
}
Eigen::Map<const Matrix> view(const Buffer<double>& square, std::size_t size) {
  return {square.data(), static_cast<Index>(size), static_cast<Index>(size)};
}
VectorXd copy_of(std::span<const double> values) {
  return Eigen::Map<const VectorXd>(values.data(), static_cast<Index>(values.size()));
}

/// Cholesky's factor, after raising the diagonal just above its rounding so that a singular matrix has one.
Buffer<double> shifted_cholesky(Buffer<double> gram, std::size_t size) {
  auto matrix = view(gram, size);
  Eigen::LLT<Matrix, Eigen::Upper> cholesky;
  double shift = kEpsilon * static_cast<double>(4 * size + 64);
  do {
    matrix.diagonal().array() += shift * (matrix.diagonal().array() + 1e-6);
    shift *= 8;
  } while (cholesky.compute(matrix).info() != Eigen::Success);
  matrix = cholesky.matrixU();
  return gram;
}

/// The norm of the triangle's inverse, with each column in units of its spread.
double condition(const Buffer<double>& upper, std::span<const double> spreads) {
  const auto matrix = view(upper, spreads.size());
  Matrix inverse = copy_of(spreads).asDiagonal();
  matrix.triangularView<Eigen::Upper>().solveInPlace<Eigen::OnTheRight>(inverse);
  return inverse.norm();
}

/// Makes the triangle that of the data with one more row, by Givens rotations.
void absorb_row(Buffer<double>& upper, std::vector<double> row) {
  const std::size_t size = row.size();
  for (std::size_t j = 0; j < size; ++j) {
    if (row[j] == 0) continue;
    double* target = &upper[j * size];
    const double length = std::sqrt(target[j] * target[j] + row[j] * row[j]);
    const double cosine = target[j] / length;
    const double sine = row[j] / length;
    for (std::size_t k = j; k < size; ++k) {
      const double kept = cosine * target[k] + sine * row[k];
      row[k] = cosine * row[k] - sine * target[k];
      target[k] = kept;
    }
  }
}

std::vector<double> multiply(std::span<const double> square, std::span<const double> vector) {
  const std::size_t size = vector.size();
  std::vector<double> image(size);
  for (std::size_t i = 0; i < size; ++i) image[i] = dot(square.subspan(i * size, size), vector);
  return image;
}

}  // namespace

GramRoot gram_root(const Columns& columns, const RowMask& rows) {
  return gram_root(columns, WeightedRows{rows, static_cast<double>(count_rows(columns.comm(), rows))});
}

GramRoot gram_root(const Columns& columns, const WeightedRows& rows) {
  pin_cache_sizes();
  const std::size_t size = columns.size();
  GramRoot root{.spreads = std::vector<double>(size), .total_weight = rows.total_weight};
  Buffer<double> gram = gram_matrix(columns, rows);
  std::vector<double> norms(size);
  for (std::size_t j = 0; j < size; ++j) {
    norms[j] = std::sqrt(gram[j * size + j]);
    root.spreads[j] = j == 0 ? 0 : std::sqrt(std::max(0.0, gram[j * size + j] - gram[j] * gram[j]));
  }
  root.upper = shifted_cholesky(std::move(gram), size);
  if (condition(root.upper, norms) <= kOnePassCondition) return root;

  // A Gram matrix squares the condition number, so its root cannot tell a dependent column from a nearly
  // dependent one. Factoring the roughly whitened data again recovers the lost digits (shifted Cholesky QR).
  const Buffer<double> correction = shifted_cholesky(gram_matrix(columns, rows, root.upper), size);
  view(root.upper, size) = view(correction, size).triangularView<Eigen::Upper>() * view(root.upper, size);
  return root;
}

Whitening::Whitening(const Columns& columns, const GramRoot& root, double ridge)
    : upper_(root.upper), spreads_(root.spreads) {
  if (ridge > 0) add_ridge(ridge);
  const auto is_dependent = [&](std::size_t j) {
    const bool rows_used_up = ridge == 0 && static_cast<double>(j - dependent_.size()) >= root.total_weight;
    const double unexplained = upper_[j * columns.size() + j];
    return rows_used_up || spreads_[j] == 0 ||
           unexplained <= std::max(kDependence * spreads_[j], columns[j].rounding);
  };
  for (std::size_t j = 1; j < columns.label(); ++j) {
    if (!is_dependent(j)) continue;
    dependent_.push_back(j);
    leave_out(j);
  }
  fits_exactly_ = is_dependent(columns.label());
  if (ridge > 0) exclude_penalty_from_residual(root);
}

Whitening::Whitening(const Whitening& earlier, const GramRoot& root, double ridge)
    : upper_(root.upper), spreads_(earlier.spreads_), dependent_(earlier.dependent_) {
  if (ridge > 0) add_ridge(ridge);
  for (const std::size_t column : earlier.left_out_) leave_out(column);
  if (ridge > 0) exclude_penalty_from_residual(root);
}

// The last coordinate scales all coefficients together, which leaves those that users see, and their penalty,
// as they are.
void Whitening::exclude_penalty_from_residual(const GramRoot& root) {
  std::vector<double> best_fit(spreads_.size());
  best_fit.back() = residual();
  const std::vector<double> residuals = multiply(root.upper, coefficients(best_fit));
  upper_.back() = std::sqrt(dot(residuals, residuals));
}

void Whitening::add_ridge(double ridge) {
  const double weight = std::sqrt(ridge);
  for (std::size_t j = 1; j + 1 < spreads_.size(); ++j) {
    std::vector<double> row(spreads_.size());
    row[j] = weight * spreads_[j];
    absorb_row(upper_, std::move(row));
  }
}

// The column stays, as one of the identity, so that positions never change.
void Whitening::leave_out(std::size_t column) {
  auto matrix = view(upper_, spreads_.size());
  const auto j = static_cast<Index>(column);
  matrix.col(j).setZero();
  std::vector<double> row(matrix.row(j).begin(), matrix.row(j).end());
  matrix.row(j).setZero();
  matrix(j, j) = 1;
  absorb_row(upper_, std::move(row));
  left_out_.push_back(column);
}

void Whitening::leave_out_label() { leave_out(spreads_.size() - 1); }

std::vector<double> Whitening::coefficients(std::span<const double> point) const {
  const VectorXd result = view(upper_, point.size()).triangularView<Eigen::Upper>().solve(copy_of(point));
  return {result.begin(), result.end()};
}

std::vector<double> Whitening::point(std::span<const double> coefficients) const {
  return multiply(upper_, coefficients);
}

Objective Whitening::whiten(Objective of_coefficients) const {
  return
      [this, inner = std::move(of_coefficients)](std::span<const double> point, std::span<double> gradient) {
        const double value = inner(coefficients(point), gradient);
        for (const std::size_t column : left_out_) gradient[column] = 0;
        const VectorXd whitened =
            view(upper_, point.size()).transpose().triangularView<Eigen::Lower>().solve(copy_of(gradient));
        std::ranges::copy(whitened, gradient.begin());
        return value;
      };
}

double Whitening::gradient_noise() const { return 4 * kEpsilon * (1 + condition(upper_, spreads_)); }

}  // namespace wearcast::linear
