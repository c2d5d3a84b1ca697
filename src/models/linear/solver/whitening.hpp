#pragma once

#include <algorithm>

#include "linear/solver/penalty.hpp"

namespace wearcast::linear {

/// Coordinates for one linear predictor's coefficients in which least squares has the identity as its
/// Hessian. A point has one element per column. The last is the size of the label's residual, and the others
/// move the fit away from the least-squares one.
class Whitening {
 public:
  Whitening(const Columns& columns, const GramRoot& root, const Penalty& penalty = {});
  /// For a loss whose Hessian is `curvature` times the root's Gram matrix. It leaves out the columns that
  /// `earlier` does.
  Whitening(const Whitening& earlier, const GramRoot& root, const Penalty& penalty, double curvature = 1);

  /// The columns that are combinations of earlier ones.
  const std::vector<std::size_t>& dependent() const { return dependent_; }
  /// Whether the column's coefficient stays 0, as that of a dependent one does.
  bool is_left_out(std::size_t column) const { return std::ranges::count(left_out_, column) > 0; }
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
  /// Turns a gradient by the coefficients into one by the point.
  std::vector<double> whiten(std::span<const double> gradient) const;
  /// The coefficients of the least-squares residual, with 1 for the label.
  std::vector<double> least_squares() const;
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
  /// `of_coefficients` as a function of these coordinates. It refers to this object.
  Objective whiten(Objective of_coefficients) const;
  /// `of_coefficients`, with no slope along those that are left out. It refers to this object.
  Objective hold_left_out(Objective of_coefficients) const;
  /// The Hessian by the coefficients of a function whose Hessian in these coordinates is the identity.
  Square hessian() const;
  double gradient_noise() const;
};

}  // namespace wearcast::linear
