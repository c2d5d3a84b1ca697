#pragma once

#include <algorithm>
#include <bit>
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

  /// A block with under `fewest` values has no mean.
  FixedPoint(double least, double most, std::int64_t fewest = 1)
      : least_(least), most_(most), fewest_(fewest) {}

  double least() const { return least_; }
  double most() const { return most_; }
  std::int64_t fewest() const { return fewest_; }
  bool is_usable() const { return least_ < most_ && std::isnormal(factor_); }

  void add(double value, double* sums) const {
    if (const std::uint64_t units = units_of(value); units < kUnits) {
      sums[0] += static_cast<double>(units);
      sums[1] += 1;
    } else if (!is_missing(value)) {
      sums[2] += value > least_ ? 1 : -1;
    }
  }
  /// The same for each value, and without a branch if all are in range.
  void add(std::span<const double> values, double* sums) const {
    std::uint64_t total = 0;
    std::uint64_t all_bits = 0;
    for (const double value : values) {
      total += units_of(value);
      all_bits |= units_of(value);
    }
    if (all_bits < kUnits) {
      sums[0] += static_cast<double>(static_cast<std::int64_t>(total));
      sums[1] += static_cast<double>(std::ssize(values));
    } else {
      for (const double value : values) add(value, sums);
    }
  }
  double mean(const double* sums) const {
    if (sums[1] + std::abs(sums[2]) < static_cast<double>(fewest_)) return kMissing;
    if (std::abs(sums[2]) > sums[1]) return sums[2] > 0 ? most_ : least_;
    return least_ + sums[0] / sums[1] / factor_;
  }

 private:
  static constexpr std::uint64_t kUnits = std::uint64_t{1} << 40;

  /// At least `kUnits` for a gap or a value out of range. From 2^52 on, a double's bits count whole numbers.
  std::uint64_t units_of(double value) const {
    constexpr double kRounder = 0x1p52;
    return std::bit_cast<std::uint64_t>((value - least_) * factor_ + kRounder) -
           std::bit_cast<std::uint64_t>(kRounder);
  }

  double least_;
  double most_;
  std::int64_t fewest_;
  double factor_ = static_cast<double>(kUnits) / (most_ - least_);
};

struct BlockColumn {
  /// Not set if the table lacks it.
  OptionalColumn values;
  FixedPoint scale;
};

/// The rows of all tools in order, cut into lives, and those into blocks. For a model with history terms, the
/// rows are sorted as for those. For any other they are taken as they come, as a stream takes them, and a
/// life ends where the order falls, unless they are shuffled or newest first.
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
  /// Collective. For each column, its mean in each of the blocks.
  std::vector<Buffer<double>> means(std::span<const Block> blocks,
                                    std::span<const BlockColumn> columns) const;

 private:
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
