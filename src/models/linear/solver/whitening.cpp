#include "linear/solver/whitening.hpp"

#include <cmath>
#include <limits>

namespace wearcast::linear {
namespace {

/// A column is dependent if earlier ones leave less than this share of its spread unexplained, as in R.
constexpr double kDependence = 1e-7;
/// The lasso chooses among dependent columns itself. This much ridge keeps them in the coordinates.
constexpr double kRidgeOfLasso = 1e-10;

template <class Change>
std::vector<double> by_part(const Coordinates& coordinates, std::span<const double> values, Change change) {
  std::vector<double> all;
  const std::size_t size = values.size() / coordinates.parts.size();
  for (const Whitening& part : coordinates.parts)
    std::ranges::copy((part.*change)(values.subspan(all.size(), size)), std::back_inserter(all));
  return all;
}

}  // namespace

Whitening::Whitening(const Columns& columns, const GramRoot& root, const Penalty& penalty)
    : upper_(root.upper), sizes_(root.sizes) {
  if (!columns.has_intercept()) leave_out(0);
  add_penalty(penalty);
  const auto is_dependent = [&](std::size_t j) {
    const bool rows_used_up = !penalty.any() && static_cast<std::int64_t>(j - left_out_.size()) >= root.rows;
    return rows_used_up || sizes_[j] == 0 ||
           upper_(j, j) <= std::max(kDependence * sizes_[j], columns[j].rounding);
  };
  for (std::size_t j = 1; j < columns.label(); ++j) {
    if (!is_dependent(j)) continue;
    dependent_.push_back(j);
    leave_out(j);
  }
  fits_exactly_ = is_dependent(columns.label());
  if (penalty.any()) exclude_penalty_from_residual(root);
}

Whitening::Whitening(const Whitening& earlier, const GramRoot& root, const Penalty& penalty, double curvature)
    : upper_(root.upper),
      sizes_(earlier.sizes_),
      root_curvature_(std::sqrt(curvature)),
      dependent_(earlier.dependent_) {
  add_penalty(penalty.scaled(1 / curvature, 1));
  for (const std::size_t column : earlier.left_out_) leave_out(column);
  if (penalty.any() && !is_left_out(upper_.size - 1)) exclude_penalty_from_residual(root);
  for (double& element : upper_.values) element *= root_curvature_;
}

// The last coordinate scales all coefficients together, which leaves those that users see, and their penalty,
// as they are.
void Whitening::exclude_penalty_from_residual(const GramRoot& root) {
  const std::vector<double> residuals = multiply(root.upper, least_squares());
  upper_.values.back() = std::sqrt(dot(residuals, residuals));
}

void Whitening::add_penalty(const Penalty& penalty) {
  for (std::size_t j = 1; penalty.any() && j + 1 < upper_.size; ++j) {
    std::vector<double> row(upper_.size);
    row[j] = std::max(std::sqrt(penalty.ridge) * penalty.units[j],
                      penalty.lasso > 0 ? std::sqrt(kRidgeOfLasso) * sizes_[j] : 0);
    update_qr(upper_, std::move(row));
  }
}

// The column becomes one of the identity matrix, so that positions never change.
void Whitening::leave_out(std::size_t column) {
  for (std::size_t i = 0; i <= column; ++i) upper_(i, column) = 0;
  std::vector<double> row(upper_.row(column).begin(), upper_.row(column).end());
  std::ranges::fill(upper_.row(column), 0.0);
  upper_(column, column) = 1;
  update_qr(upper_, std::move(row));
  left_out_.push_back(column);
}

void Whitening::leave_out_label() { leave_out(upper_.size - 1); }

std::vector<double> Whitening::whiten(std::span<const double> gradient) const {
  std::vector<double> kept(gradient.begin(), gradient.end());
  for (const std::size_t column : left_out_) kept[column] = 0;
  return solve_transposed(upper_, kept);
}

std::vector<double> Whitening::least_squares() const {
  std::vector<double> best_fit(upper_.size);
  best_fit.back() = residual();
  return coefficients(best_fit);
}

double Whitening::gradient_noise() const {
  return 4 * std::numeric_limits<double>::epsilon() * (1 + root_curvature_ * condition(upper_, sizes_));
}

std::vector<double> Coordinates::coefficients(std::span<const double> point) const {
  return by_part(*this, point, &Whitening::coefficients);
}

std::vector<double> Coordinates::point(std::span<const double> coefficients) const {
  return by_part(*this, coefficients, &Whitening::point);
}

std::vector<double> Coordinates::whiten(std::span<const double> gradient) const {
  return by_part(*this, gradient, &Whitening::whiten);
}

Objective Coordinates::whiten(Objective of_coefficients) const {
  return
      [this, inner = std::move(of_coefficients)](std::span<const double> point, std::span<double> gradient) {
        const double value = inner(coefficients(point), gradient);
        std::ranges::copy(whiten(gradient), gradient.begin());
        return value;
      };
}

Objective Coordinates::hold_left_out(Objective of_coefficients) const {
  return
      [this, inner = std::move(of_coefficients)](std::span<const double> point, std::span<double> gradient) {
        const double value = inner(point, gradient);
        const std::size_t size = parts[0].upper().size;
        for (std::size_t j = 0; j < gradient.size(); ++j) {
          if (parts[j / size].is_left_out(j % size)) gradient[j] = 0;
        }
        return value;
      };
}

Square Coordinates::hessian() const {
  const std::size_t size = parts[0].upper().size;
  Square whole(parts.size() * size);
  for (std::size_t k = 0; k < parts.size(); ++k) {
    const Square block = cross_product(parts[k].upper());
    for (std::size_t i = 0; i < size; ++i) std::ranges::copy(block.row(i), &whole(k * size + i, k * size));
  }
  return whole;
}

double Coordinates::gradient_noise() const {
  double noise = 0;
  for (const Whitening& part : parts) noise = std::max(noise, part.gradient_noise());
  return noise;
}

}  // namespace wearcast::linear
