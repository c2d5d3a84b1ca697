#pragma once

// How a block of rows holds the columns. Most are dense, with a value for each row. The rare levels of a
// large category are sparse: each row has one entry for all of them, so their number costs no time.
//
// What a block stores is numbered by slots. The dense columns come first. Then each sparse category has a
// slot for each level, and a last one that is 1 in the category's gaps. There every level takes its fill.

#include <array>
#include <vector>

#include "linear/solver/kernels.hpp"
#include "wearcast/features/feature_runs.hpp"
#include "wearcast/numeric/dense.hpp"

namespace wearcast::linear {

/// A column is read as (value - centre) * factor, which is between -1 and 1.
struct StandardColumn {
  /// For the ones and the label.
  BlockReader read;
  /// 0 in a model without an intercept, and in a sparse column.
  double centre = 0;
  /// A power of two, so that scaling is exact.
  double factor = 1;
  /// After scaling, differences this small may come from the rounding of the input.
  double rounding = 0;
  /// After scaling, the population standard deviation without weights.
  double spread = 0;
  /// Null for the ones and the label.
  const Feature* feature = nullptr;
  /// Its position in the design.
  std::size_t position = 0;
  /// Set in a sparse column.
  const FeatureRun* run = nullptr;
};

/// `Feature::read` with the CPU's widest vectors. It fills `kBlockRows` values.
void read_feature(const Feature& feature, RowRange range, double* values);

/// A column is its slot, plus `fill` times the slot of its gaps.
struct Place {
  std::size_t slot = 0;
  std::size_t gap_slot = 0;
  double fill = 0;
};

/// One sparse category in a block. Its slots are counted from the first sparse one of all.
struct SparseRows {
  std::array<std::uint32_t, kBlockRows> slots;
  std::array<double, kBlockRows> values;
  /// The slots that occur, and each row's position among them.
  std::vector<std::uint32_t> present;
  std::array<std::uint8_t, kBlockRows> positions;

  /// Calls `visit(slot, its product with other)` for the slots that occur.
  void for_each_product(const double* other, auto visit) const {
    std::array<double, kBlockRows> sums{};
    for (std::size_t i = 0; i < kBlockRows; ++i) sums[positions[i]] += values[i] * other[i];
    for (std::size_t k = 0; k < present.size(); ++k) visit(present[k], sums[k]);
  }
};

/// `kBlockRows` rows. Those that are masked out, or lie past the end, are 0.
struct Block {
  RowRange rows;
  /// With a row for each slot.
  numeric::MatrixView<double> dense;
  std::vector<SparseRows> sparse;

  /// Each row's sum of coefficient times slot.
  void combine(std::span<const double> coefficients, double* out) const;
  /// Adds the sparse slots' part of that.
  void add_sparse(const double* coefficients, double* sums) const;
  /// Calls `visit(slot, its product with other)`. It skips some slots that are 0.
  void for_each_product(const double* other, auto visit) const {
    for (std::size_t j = 0; j < dense.rows; ++j)
      visit(j, numeric::dot({&dense(j, 0), kBlockRows}, {other, kBlockRows}));
    for (const SparseRows& category : sparse)
      category.for_each_product(other, [&](std::size_t slot, double sum) { visit(dense.rows + slot, sum); });
  }
};

class Layout {
 public:
  Layout() = default;
  explicit Layout(std::span<const StandardColumn> columns);

  std::size_t slot_count() const { return dense_.size() + sparse_factors_.size(); }
  /// The columns that are dense, in the order of their slots.
  const std::vector<std::size_t>& dense() const { return dense_; }
  /// By column.
  const std::vector<Place>& places() const { return places_; }
  /// The number of slots of each sparse category.
  std::vector<std::size_t> category_sizes() const;

  /// The slots' coefficients that give the same combination as these of the columns.
  std::vector<double> to_slots(std::span<const double> coefficients) const;
  /// Turns the slots' products with some vector into the columns'.
  void from_slots(std::span<const double> of_slots, std::span<double> of_columns) const;

  /// Visits each block that holds one of the `rows`. `visit` may change the block.
  void for_each_block(std::span<const StandardColumn> columns, const RowMask& rows,
                      const std::function<void(Block&)>& visit) const;

 private:
  struct Category {
    const FeatureRun* run;
    /// By position in the run. Rows without a sparse level get the gaps' slot, with a value of 0.
    std::vector<std::uint32_t> slots;
    std::size_t size = 1;
  };

  void read_sparse(const Category& category, const RowMask& rows, RowRange range,
                   std::span<std::uint8_t> positions, SparseRows& out) const;

  std::vector<std::size_t> dense_;
  std::vector<Place> places_;
  std::vector<Category> categories_;
  /// What each sparse slot's values are multiplied by.
  std::vector<double> sparse_factors_;
};

}  // namespace wearcast::linear
