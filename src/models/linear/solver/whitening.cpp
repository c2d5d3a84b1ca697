#include "linear/solver/whitening.hpp"

#include <algorithm>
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

template <class Values>
Values times(Values values, double factor) {
  for (double& value : values) value *= factor;
  return values;
}

}  // namespace

Whitening::Whitening(const Gram& gram, const Penalty& penalty)
    : changes_{.is_left_out = std::vector<bool>(gram.matrix.size)}, sizes_(gram.sizes) {
  const Columns& columns = *gram.columns;
  changes_.is_left_out[0] = !columns.has_intercept();
  factorize(gram, penalty);
  std::int64_t kept = columns.has_intercept() ? 1 : 0;
  const auto rows_used_up = [&] { return !penalty.any() && kept >= gram.rows; };
  const auto is_dependent = [&](std::size_t j) {
    return rows_used_up() || sizes_[j] == 0 ||
           (*upper_)(j, j) <= std::max(kDependence * sizes_[j], columns[j].rounding);
  };
  std::size_t j = 1;
  for (; j < columns.label() && !rows_used_up(); ++j) {
    if (is_dependent(j)) {
      leave_out(j);
    } else {
      ++kept;
    }
  }
  // From the last one back, since leaving a column out takes work for each later one that is still there.
  for (std::size_t rest = columns.label(); rest-- > j;) leave_out(rest);
  for (j = 1; j < columns.label(); ++j) {
    if (is_left_out(j)) dependent_.push_back(j);
  }
  fits_exactly_ = is_dependent(columns.label());
  if (penalty.any()) exclude_penalty_from_residual();
}

Whitening::Whitening(const Whitening& earlier, const Gram& gram, const Penalty& penalty, double curvature)
    : root_curvature_(std::sqrt(curvature)),
      changes_(earlier.changes_),
      sizes_(earlier.sizes_),
      dependent_(earlier.dependent_) {
  factorize(gram, penalty.scaled(1 / curvature, 1));
  condition_.reset();
  if (penalty.any() && !is_left_out(size() - 1)) exclude_penalty_from_residual();
}

Whitening Whitening::scaled(double factor) const {
  Whitening copy = *this;
  copy.root_curvature_ *= std::sqrt(factor);
  return copy;
}

void Whitening::factorize(const Gram& gram, const Penalty& penalty) {
  changes_.ridge.assign(gram.matrix.size, 0);
  changes_.ridge.back() = std::sqrt(gram.label_curvature);
  for (std::size_t j = 1; penalty.any() && j + 1 < gram.matrix.size; ++j) {
    changes_.ridge[j] = std::max(std::sqrt(penalty.ridge) * penalty.units[j],
                                 penalty.has_kinks() ? std::sqrt(kRidgeOfLasso) * sizes_[j] : 0);
  }
  upper_ = std::make_shared<Square>(factor_of(gram, changes_));
  refine_above(kConditionForSteps, gram);
}

void Whitening::refine_above(double most_condition, const Gram& gram) {
  if (is_refined_ || !std::isnormal(gram.total_weight)) return;
  const double found = condition_of(*upper_, gram, changes_);
  is_refined_ = found > most_condition;
  condition_ = is_refined_ ? std::nullopt : std::optional(found);
  if (is_refined_) upper_ = std::make_shared<Square>(refined_factor(*upper_, gram, changes_));
}

Square& Whitening::own_upper() {
  if (upper_.use_count() > 1) upper_ = std::make_shared<Square>(*upper_);
  return *upper_;
}

// The last coordinate scales all coefficients together, which leaves those that users see, and their penalty,
// as they are.
void Whitening::exclude_penalty_from_residual() {
  // What a difference leaves below this share is rounding.
  constexpr double kLeastShare = 1e-14;
  std::vector<double> penalized = least_squares();
  std::ranges::transform(penalized, changes_.ridge, penalized.begin(), std::multiplies());
  penalized.back() = 0;
  double& last = own_upper().values.back();
  last = std::sqrt(std::max(last * last - dot(penalized, penalized), kLeastShare * last * last));
}

// The column becomes one of the identity matrix, so that positions never change.
void Whitening::leave_out(std::size_t column) {
  remove_variable(own_upper(), column);
  changes_.is_left_out[column] = true;
}

void Whitening::leave_out_label() { leave_out(size() - 1); }

std::vector<double> Whitening::coefficients(std::span<const double> point) const {
  return times(solve(*upper_, point), 1 / root_curvature_);
}

std::vector<double> Whitening::point(std::span<const double> coefficients) const {
  return times(multiply(*upper_, coefficients), root_curvature_);
}

std::vector<double> Whitening::whiten(std::span<const double> gradient) const {
  std::vector<double> kept(size());
  for (std::size_t j = 0; j < size(); ++j) kept[j] = is_left_out(j) ? 0 : gradient[j];
  return times(solve_transposed(*upper_, kept), 1 / root_curvature_);
}

std::vector<double> Whitening::least_squares() const {
  std::vector<double> best_fit(size());
  best_fit.back() = upper_->values.back();
  return solve(*upper_, best_fit);
}

Square Whitening::unit_steps() const {
  Square steps(size());
  for (std::size_t j = 0; j < size(); ++j) steps(j, j) = is_left_out(j) ? 0 : 1 / root_curvature_;
  return solve_transposed(*upper_, std::move(steps));
}

double Whitening::longest_step_of(const Whitening& other) const {
  const Square steps = solve_transposed(*other.upper_, transposed(*upper_));
  double longest = 0;
  for (std::size_t j = 0; j + 1 < size(); ++j) {
    if (!other.is_left_out(j)) longest = std::max(longest, dot(steps.row(j), steps.row(j)));
  }
  const double ratio = root_curvature_ / other.root_curvature_;
  return longest * ratio * ratio;
}

Square Whitening::hessian() const {
  Square product = cross_product(*upper_);
  product.values = times(std::move(product.values), root_curvature_ * root_curvature_);
  return product;
}

double Whitening::gradient_noise() const {
  // Under uneven weights a column's mean, in the first row, may be far larger than its spread.
  std::vector<double> lengths = sizes_;
  for (std::size_t j = 1; j < size(); ++j) lengths[j] = std::max(lengths[j], std::abs((*upper_)(0, j)));
  // The estimate of the condition number may be half the true one.
  const double most_condition = 2 * (condition_ ? *condition_ : condition(*upper_, lengths));
  return 4 * std::numeric_limits<double>::epsilon() *
         (std::sqrt(static_cast<double>(size())) + most_condition);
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
        const std::size_t size = parts[0].size();
        for (std::size_t j = 0; j < gradient.size(); ++j) {
          if (parts[j / size].is_left_out(j % size)) gradient[j] = 0;
        }
        return value;
      };
}

Square Coordinates::hessian() const {
  if (parts.size() == 1) return parts[0].hessian();
  const std::size_t size = parts[0].size();
  Square whole(parts.size() * size);
  for (std::size_t k = 0; k < parts.size(); ++k) {
    const Square block = parts[k].hessian();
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
