#pragma once

#include <algorithm>
#include <functional>

#include "wearcast/dataset/problem.hpp"
#include "wearcast/features/design.hpp"
#include "wearcast/table/series.hpp"

namespace wearcast::drift {

/// Turns a column's values into whole numbers, whose sums are exact in any order. Values beyond `least` and
/// `most` count only if most of a block is there, so that one wild reading is no drift.
class FixedPoint {
 public:
  /// The sum and the number of the values in range, and how many more are above it than below.
  static constexpr std::size_t kSums = 3;

  FixedPoint(double least, double most) : least_(least), most_(most) {}

  double least() const { return least_; }
  double most() const { return most_; }
  bool is_usable() const { return least_ < most_ && std::isnormal(factor_); }

  void add(double value, double* sums) const {
    constexpr double kRounder = 0x1p52;
    if (value >= least_ && value <= most_) {
      sums[0] += ((value - least_) * factor_ + kRounder) - kRounder;
      sums[1] += 1;
    } else if (!is_missing(value)) {
      sums[2] += value > most_ ? 1 : -1;
    }
  }
  double mean(const double* sums) const {
    if (std::abs(sums[2]) > sums[1]) return sums[2] > 0 ? most_ : least_;
    return sums[1] > 0 ? least_ + sums[0] / sums[1] / factor_ : kMissing;
  }

 private:
  double least_;
  double most_;
  double factor_ = 0x1p40 / (most_ - least_);
};

struct BlockColumn {
  /// Not set if the table lacks it.
  OptionalColumn values;
  FixedPoint scale;
};

/// The rows of all tools in order, cut into lives, and those into blocks. For a model with history terms, the
/// rows are sorted as for those. For any other they are taken as they come, as a stream takes them, and a
/// life ends where the order falls.
class Blocks {
 public:
  struct Block {
    /// Counts the lives of all ranks.
    std::int64_t life;
    std::int64_t index;
    /// Its sorted rows on this rank, among which are any that are not kept.
    RowRange rows;
    /// Whether its last row is on this rank or on an earlier one.
    bool is_whole;
  };

  /// Collective. An empty mask keeps all rows.
  Blocks(const Communicator& comm, const Problem& problem, const Table& table, const Column& tools,
         const RowMask& kept);

  const Series& series() const { return series_; }
  OptionalColumn order() const { return order_; }
  std::int64_t lives() const { return lives_; }
  std::int64_t kept_rows() const { return kept_rows_; }
  /// The kept rows of the life that a typical row is in. Collective.
  std::int64_t typical_length() const;

  /// This rank's `wanted` blocks of so many rows. If its first life began on an earlier rank, that life's
  /// first block and its last whole one come first.
  std::vector<Block> cut(std::int64_t length, const std::function<bool(const Block&)>& wanted) const;
  /// Collective. A row for each of the blocks, with each column's mean.
  std::vector<double> means(std::span<const Block> blocks, std::span<const BlockColumn> columns) const;

 private:
  void add_earlier_ranks(std::span<const Block> blocks, std::size_t width, std::span<double> sums) const;

  Communicator comm_;
  OptionalColumn order_;
  Series series_;
  /// By sorted row, the kept rows before it in its life, or -1 if it is not kept.
  Buffer<double> positions_;
  std::int64_t earlier_lives_ = 0;
  std::int64_t lives_ = 0;
  std::int64_t kept_rows_ = 0;
};

}  // namespace wearcast::drift
