#pragma once

#include <memory>

#include "linear/solver/columns.hpp"

namespace wearcast::linear {

/// The columns' Gram matrix, which holds their mean products on some weighted rows. It refers to the columns
/// and to the mask of those rows.
struct Gram {
  const Columns* columns = nullptr;
  const RowMask* mask = nullptr;
  OptionalColumn weights;
  /// Keeps weights alive that were computed.
  ComputedColumns computed;
  std::int64_t rows = 0;
  double total_weight = 0;

  /// In the upper triangle.
  Square matrix;
  /// What a loss adds to the label's diagonal element, beside what the rows do.
  double label_curvature = 0;
  /// Each column's population standard deviation.
  std::vector<double> spreads;
  /// Each column's standard deviation or, without an intercept, its root mean square.
  std::vector<double> sizes;

  /// Collective. The matrix once each `replaced` column has become the combination of the columns in its row
  /// of `combinations`, a lower triangle. They ascend, and include all dense ones. No mean may be much
  /// above 1.
  Square after_replacing(std::span<const std::size_t> replaced, const Square& combinations) const;
};

/// Collective. The matrix of some of the columns' rows, with their own weights.
Gram gram_of(const Columns& columns, const RowMask& rows);

/// Collective. A matrix for each linear predictor, with the loss's curvatures as the weights. `watch` sees
/// the terms on the way.
std::vector<Gram> curvature_grams(const Columns& columns, const RowLoss& loss,
                                  std::span<const double> coefficients, const TermVisitor& watch = {});

/// Collective. `Gram::spreads` of the features on all rows, without the work of the whole matrix.
std::vector<double> spreads_of(const Columns& columns);

}  // namespace wearcast::linear
