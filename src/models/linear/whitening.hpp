#pragma once

#include <span>
#include <vector>

#include "linear/penalty.hpp"

namespace wearcast::linear {

/// Coordinates for one linear predictor's coefficients in which least squares has the identity as its
/// Hessian. A point has one element per column. The last is the size of the label's residual, and the others
/// move the fit away from the least-squares one.
class Whitening {
 public:
  Whitening(const Columns& columns, const GramRoot& root, const Penalty& penalty = {});
  /// For a loss whose Hessian is `curvature` times the root's square. It leaves out the columns that
  /// `earlier` does.
  Whitening(const Whitening& earlier, const GramRoot& root, const Penalty& penalty, double curvature = 1);

  /// The columns that are combinations of earlier ones.
  const std::vector<std::size_t>& dependent() const { return dependent_; }
  /// Those, and the others whose coefficients stay 0.
  const std::vector<std::size_t>& left_out() const { return left_out_; }
  /// Whether the label is a combination of the features.
  bool fits_exactly() const { return fits_exactly_; }
  /// The root mean square of the label's residual, without the penalty.
  double residual() const { return upper_.values.back(); }
  void leave_out_label();

  const Square& upper() const { return upper_; }
  std::vector<double> coefficients(std::span<const double> point) const { return solve(upper_, point); }
  std::vector<double> point(std::span<const double> coefficients) const {
    return multiply(upper_, coefficients);
  }
  /// From a gradient by the coefficients to one by the point.
  std::vector<double> whiten(std::span<const double> gradient) const;
  /// The coefficients of the least-squares residual, with 1 for the label.
  std::vector<double> least_squares() const;
  /// The most by which a step of length 1 can change the combination of the columns, roughly.
  double reach() const { return condition(upper_, sizes_); }
  /// How large rounding alone can make a whitened gradient. It grows with the columns' condition number.
  double gradient_noise() const;

 private:
  void add_penalty(const Penalty& penalty);
  void leave_out(std::size_t column);
  void exclude_penalty_from_residual(const GramRoot& root);

  Square upper_;
  std::vector<double> sizes_;
  double root_curvature_ = 1;
  std::vector<std::size_t> dependent_;
  std::vector<std::size_t> left_out_;
  bool fits_exactly_ = false;
};

/// A whitening for each linear predictor.
struct Coordinates {
  std::vector<Whitening> parts;

  std::vector<double> coefficients(std::span<const double> point) const;
  std::vector<double> point(std::span<const double> coefficients) const;
  std::vector<double> whiten(std::span<const double> gradient) const;
  /// The same function in these coordinates. It refers to this object.
  Objective whiten(Objective of_coefficients) const;
  /// The same function, flat along the coefficients that are left out. It refers to this object.
  Objective hold_left_out(Objective of_coefficients) const;
  /// By the coefficients, of a function that has the identity as its Hessian here.
  Square hessian() const;
  double gradient_noise() const;
};

}  // namespace wearcast::linear
