#pragma once

#include <span>
#include <vector>

#include "linear/gram.hpp"
#include "linear/objective.hpp"
#include "wearcast/core/buffer.hpp"

namespace wearcast::linear {

/// The triangle of the columns' QR decomposition on some rows: the square root of their Gram matrix.
struct GramRoot {
  /// Square, stored by rows.
  Buffer<double> upper;
  /// Each column's population standard deviation, which is the unit of its penalty.
  std::vector<double> spreads;
  double total_weight = 0;
};

/// Collective. One pass over the data, or two if the columns are close to dependent.
GramRoot gram_root(const Columns& columns, const WeightedRows& rows);
GramRoot gram_root(const Columns& columns, const RowMask& rows);

/// Coordinates for the coefficients in which least squares has the identity as its Hessian.
/// A point has one element per column. The last is the size of the label's residual, and the others move the
/// fit away from the least-squares one.
class Whitening {
 public:
  /// `ridge` adds the Hessian of ridge / 2 * sum((spread * coefficient)^2) over the features.
  Whitening(const Columns& columns, const GramRoot& root, double ridge = 0);
  /// For the same columns under other weights. It leaves out those that `earlier` does, and uses its spreads.
  Whitening(const Whitening& earlier, const GramRoot& root, double ridge);

  /// The columns that are combinations of earlier ones. Their coefficients stay 0.
  const std::vector<std::size_t>& dependent() const { return dependent_; }
  /// Whether the label is a combination of the features.
  bool fits_exactly() const { return fits_exactly_; }
  /// The root mean square of the label's residual, without the penalty.
  double residual() const { return upper_.back(); }
  /// Keeps the label's coefficient at 0 too.
  void leave_out_label();

  std::vector<double> coefficients(std::span<const double> point) const;
  std::vector<double> point(std::span<const double> coefficients) const;
  /// The same function in these coordinates. It refers to this object.
  Objective whiten(Objective of_coefficients) const;
  /// How large rounding alone can make a whitened gradient. It grows with the columns' condition number.
  double gradient_noise() const;

 private:
  void add_ridge(double ridge);
  void leave_out(std::size_t column);
  void exclude_penalty_from_residual(const GramRoot& root);

  Buffer<double> upper_;
  std::vector<double> spreads_;
  std::vector<std::size_t> dependent_;
  std::vector<std::size_t> left_out_;
  bool fits_exactly_ = false;
};

}  // namespace wearcast::linear
