#pragma once

#include <memory>
#include <optional>

#include "linear/solver/gram_factor.hpp"
#include "linear/solver/penalty.hpp"

namespace wearcast::linear {

/// Coordinates for one linear predictor's coefficients in which least squares has the identity as its
/// Hessian. A point has one element per column. The last is the size of the label's residual, and the others
/// move the fit away from the least-squares one.
class Whitening {
 public:
  // The constructors are collective.
  explicit Whitening(const Gram& gram, const Penalty& penalty = {});
  /// For a loss whose Hessian is `curvature` times the Gram matrix. It leaves out the columns that `earlier`
  /// does.
  Whitening(const Whitening& earlier, const Gram& gram, const Penalty& penalty, double curvature = 1);

  /// For a loss and a penalty that are both `factor` times as large.
  Whitening scaled(double factor) const;
  /// Collective. Makes it accurate enough for standard errors. `gram` is what it was made from.
  void sharpen(const Gram& gram) { refine_above(kConditionForErrors, gram); }

  std::size_t size() const { return upper_->size; }
  /// The columns that are combinations of earlier ones.
  const std::vector<std::size_t>& dependent() const { return dependent_; }
  /// Whether the column's coefficient stays 0, as that of a dependent one does.
  bool is_left_out(std::size_t column) const { return changes_.is_left_out[column]; }
  /// Whether the label is a combination of the features.
  bool fits_exactly() const { return fits_exactly_; }
  /// The root mean square of the label's residual, without the penalty.
  double residual() const { return root_curvature_ * upper_->values.back(); }
  void leave_out_label();

  std::vector<double> coefficients(std::span<const double> point) const;
  std::vector<double> point(std::span<const double> coefficients) const;
  /// Turns a gradient by the coefficients into one by the point.
  std::vector<double> whiten(std::span<const double> gradient) const;
  /// The coefficients of the least-squares residual, with 1 for the label.
  std::vector<double> least_squares() const;
  /// Each row holds the coefficients of a step of 1 along a coordinate, or zeros if that is left out.
  Square unit_steps() const;
  /// The largest squared length that such a step of `other` has in these coordinates, the label's aside.
  double longest_step_of(const Whitening& other) const;
  /// The Hessian by the coefficients of a function whose Hessian in these coordinates is the identity.
  Square hessian() const;
  /// How large rounding alone can make a whitened gradient. It grows with the columns' condition number.
  double gradient_noise() const;

 private:
  void factorize(const Gram& gram, const Penalty& penalty);
  void refine_above(double most_condition, const Gram& gram);
  Square& own_upper();
  void leave_out(std::size_t column);
  void exclude_penalty_from_residual();

  /// Times `root_curvature_`, the Cholesky factor of the Hessian. Copies share it until one changes it.
  std::shared_ptr<Square> upper_;
  double root_curvature_ = 1;
  GramChanges changes_;
  bool is_refined_ = false;
  /// With the columns in units of `sizes_`, where that is known without further work.
  std::optional<double> condition_;
  std::vector<double> sizes_;
  std::vector<std::size_t> dependent_;
  bool fits_exactly_ = false;
};

/// A whitening for each linear predictor.
struct Coordinates {
  std::vector<Whitening> parts;

  std::vector<double> coefficients(std::span<const double> point) const;
  std::vector<double> point(std::span<const double> coefficients) const;
  std::vector<double> whiten(std::span<const double> gradient) const;
  /// `of_coefficients` as a function of these coordinates. It refers to this object.
  Objective whiten(Objective of_coefficients) const;
  /// `of_coefficients`, with no slope along those that are left out. It refers to this object.
  Objective hold_left_out(Objective of_coefficients) const;
  /// The Hessian by the coefficients of a function whose Hessian in these coordinates is the identity.
  Square hessian() const;
  double gradient_noise() const;
};

}  // namespace wearcast::linear
