#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "wearcast/features/design.hpp"
#include "wearcast/table/statistics.hpp"

namespace wearcast::linear {

/// A column is read as (value - centre) * factor, which is between -1 and 1.
struct StandardColumn {
  BlockReader read;
  double centre = 0;
  /// A power of two, so that scaling is exact.
  double factor = 1;
  /// After scaling, differences this small may come from the rounding of the input.
  double rounding = 0;
  /// What `read` reads, if it is a feature.
  std::span<const double> source;
};

struct BlockLoss {
  double value = 0;
  /// Any derivative by the label's coefficient that does not pass through the rows' combinations.
  double label_slope = 0;
};

/// The loss of some rows, given each one's combination of the columns. `slopes` gets the derivatives by
/// those. Rows that are masked out have a combination of 0, and their slope may be anything finite.
using RowLoss = std::function<BlockLoss(RowRange rows, std::span<const double> combination, double* slopes)>;

/// What the learners see: a column of ones, the features that vary on the masked rows, and last the label.
/// With the label among the columns, a residual is one more linear combination.
class Columns {
 public:
  /// Collective. It refers to `comm`, `design` and `rows`.
  Columns(const Communicator& comm, const Design& design, const BlockReader& label, const RowMask& rows);

  const Communicator& comm() const { return comm_; }
  const Design& design() const { return design_; }
  const RowMask& rows() const { return rows_; }
  /// Over all ranks.
  std::int64_t row_count() const { return row_count_; }

  std::size_t size() const { return columns_.size(); }
  std::size_t label() const { return size() - 1; }
  const StandardColumn& operator[](std::size_t column) const { return columns_[column]; }
  /// The position in the design of a column between the ones and the label.
  std::size_t feature(std::size_t column) const { return varying_[column - 1]; }
  const std::vector<std::size_t>& constant_features() const { return constant_; }

  /// Visits each block that holds a row of `subset`. Other rows are 0, and `visit` may change the block.
  void for_each_block(const RowMask& subset, const std::function<void(RowRange, double* block)>& visit) const;

  /// Collective: one pass over the data. The total loss, and its gradient by the coefficients.
  double total_loss(const RowLoss& loss, std::span<const double> coefficients,
                    std::span<double> gradient) const;

 private:
  const Communicator& comm_;
  const Design& design_;
  const RowMask& rows_;
  std::int64_t row_count_;
  std::vector<StandardColumn> columns_;
  std::vector<std::size_t> varying_;
  std::vector<std::size_t> constant_;
};

}  // namespace wearcast::linear
