#pragma once

#include <memory>

#include "linear/solver/layout.hpp"
#include "wearcast/models/learner.hpp"
#include "wearcast/numeric/minimize.hpp"

namespace wearcast::linear {

using namespace numeric;

/// Fills in the terms of some rows, before any weights. With several predictors, the first gets the values.
/// Rows that are masked out may get anything.
using RowLoss = std::function<void(RowRange rows, std::span<RowTerms> predictors)>;

/// Sees a block with its loss terms, which are weighted, and are 0 on rows that are masked out.
using TermVisitor = std::function<void(const Block& block, std::span<RowTerms> predictors)>;

double block_sum(const std::array<double, kBlockRows>& values);

/// Collective. The sum of `term(row)` times the row's weight, over the masked rows.
template <class Term>
double weighted_sum(const Communicator& comm, const RowMask& rows, OptionalColumn weights, Term term) {
  ExactSum total;
  for_each_block(rows.size(), [&](RowRange block) {
    total.add(lane_sum(block.count, [&](std::size_t i) -> double {
      const std::size_t row = block.first + i;
      if (rows[row] == 0) return 0;
      return weights ? term(row) * (*weights)[row] : term(row);
    }));
  });
  return comm.sum(total);
}

/// Collective. The weight of the masked rows or, without weights, their number.
double weight_of(const Communicator& comm, const RowMask& rows, OptionalColumn weights);

/// What the learners see: a column of ones, the features that vary on the masked rows, and last the label.
/// With the label among the columns, a residual is one more linear combination. Coefficients come as one run
/// of `size()` for each linear predictor.
class Columns {
 public:
  /// Collective. It refers to `comm`, and to what `examples` refers to. `label` replaces their labels.
  Columns(const Communicator& comm, const Examples& examples, const BlockReader& label, bool intercept);
  /// Only these columns, which ascend and include the ones and the label.
  Columns subset(std::span<const std::size_t> columns) const;

  const Communicator& comm() const { return comm_; }
  const Examples& examples() const { return examples_; }
  const Design& design() const { return examples_.design; }
  const RowMask& rows() const { return examples_.rows; }
  const OptionalColumn& weights() const { return examples_.weights; }
  /// Without an intercept, the column of ones is still there, and its coefficient must stay 0.
  bool has_intercept() const { return intercept_; }
  /// The masked rows of all ranks.
  std::int64_t row_count() const { return row_count_; }
  double total_weight() const { return total_weight_; }

  std::size_t size() const { return columns_.size(); }
  std::size_t label() const { return size() - 1; }
  const StandardColumn& operator[](std::size_t column) const { return columns_[column]; }
  /// The position in the design of a column between the ones and the label.
  std::size_t feature(std::size_t column) const { return columns_[column].position; }
  const std::vector<std::size_t>& constant_features() const { return constant_; }
  /// Of all the design's features.
  const std::vector<FeatureRun>& runs() const { return *runs_; }
  const Layout& layout() const { return layout_; }

  /// Visits each block that holds a row of `subset`. Other rows are 0, and `visit` may change the block.
  void for_each_block(const RowMask& subset, const std::function<void(Block&)>& visit) const {
    layout_.for_each_block(columns_, subset, visit);
  }
  void for_each_term(const RowLoss& loss, std::span<const double> coefficients,
                     const TermVisitor& visit) const;

  /// The weighted sum of the loss over `divisor`. Each call of it is collective, and one pass over the data.
  Objective mean_loss(RowLoss loss, double divisor) const;
  // These two weighted sums are collective.
  double total_loss(const RowLoss& loss, std::span<const double> coefficients) const;
  double sum(auto term) const { return weighted_sum(comm_, rows(), weights(), term); }

 private:
  const Communicator& comm_;
  Examples examples_;
  bool intercept_;
  std::int64_t row_count_;
  double total_weight_;
  std::vector<StandardColumn> columns_;
  /// Shared with subsets, since columns point to them.
  std::shared_ptr<const std::vector<FeatureRun>> runs_;
  Layout layout_;
  std::vector<std::size_t> constant_;
};

/// The labels less any offsets. It refers to what its arguments do.
BlockReader less_offsets(std::span<const double> labels, const Design& design);

}  // namespace wearcast::linear
