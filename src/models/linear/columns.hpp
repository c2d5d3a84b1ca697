#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "linear/objective.hpp"
#include "linear/row_terms.hpp"
#include "wearcast/features/design.hpp"

namespace wearcast::linear {

/// A column is read as (value - centre) * factor, which is between -1 and 1.
struct StandardColumn {
  BlockReader read;
  /// 0 in a model without an intercept.
  double centre = 0;
  /// A power of two, so that scaling is exact.
  double factor = 1;
  /// After scaling, differences this small may come from the rounding of the input.
  double rounding = 0;
  /// The feature that `read` reads, if that is no indicator.
  const Feature* plain = nullptr;
};

/// What the learners see: a column of ones, the features that vary on the masked rows, and last the label.
/// With the label among the columns, a residual is one more linear combination. Coefficients come as one run
/// of `size()` for each linear predictor.
class Columns {
 public:
  /// Collective. It refers to `comm`, and to what `examples` refers to. `label` replaces their labels.
  Columns(const Communicator& comm, const Examples& examples, const BlockReader& label, bool intercept);

  const Communicator& comm() const { return comm_; }
  const Examples& examples() const { return examples_; }
  const Design& design() const { return examples_.design; }
  const RowMask& rows() const { return examples_.rows; }
  /// Without one, the column of ones is still there, and its coefficient must stay 0.
  bool has_intercept() const { return intercept_; }
  /// Over all ranks.
  std::int64_t row_count() const { return row_count_; }
  double total_weight() const { return total_weight_; }

  std::size_t size() const { return columns_.size(); }
  std::size_t label() const { return size() - 1; }
  const StandardColumn& operator[](std::size_t column) const { return columns_[column]; }
  /// The position in the design of a column between the ones and the label.
  std::size_t feature(std::size_t column) const { return varying_[column - 1]; }
  const std::vector<std::size_t>& constant_features() const { return constant_; }

  /// Visits each block that holds a row of `subset`. Other rows are 0, and `visit` may change the block.
  void for_each_block(const RowMask& subset, const std::function<void(RowRange, double* block)>& visit) const;
  /// The same with the loss's terms, times the rows' weights and 0 on rows that are masked out.
  void for_each_term(const RowLoss& loss, std::span<const double> coefficients,
                     const std::function<void(RowRange, const double*, std::span<RowTerms>)>& visit) const;

  /// The weighted sum of the loss over `divisor`. Each call of it is collective, and one pass over the data.
  Objective mean_loss(RowLoss loss, double divisor) const;

 private:
  const Communicator& comm_;
  Examples examples_;
  bool intercept_;
  std::int64_t row_count_;
  double total_weight_;
  std::vector<StandardColumn> columns_;
  std::vector<std::size_t> varying_;
  std::vector<std::size_t> constant_;
};

/// Collective. The sum of `term(row)` times the row's weight, over the masked rows.
template <class Term>
double weighted_sum(const Communicator& comm, const Examples& examples, Term term) {
  ExactSum total;
  for_each_block(examples.rows.size(), [&](RowRange block) {
    total.add(lane_sum(block.count, [&](std::size_t i) -> double {
      const std::size_t row = block.first + i;
      if (examples.rows[row] == 0) return 0;
      return examples.weights ? term(row) * (*examples.weights)[row] : term(row);
    }));
  });
  return comm.sum(total);
}

}  // namespace wearcast::linear
