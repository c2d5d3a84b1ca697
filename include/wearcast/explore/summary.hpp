#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "wearcast/table/table.hpp"

namespace wearcast {

/// A box plot's statistics. The quartiles are exact, and interpolated as in pandas.
struct Box {
  std::int64_t count = 0;
  double minimum = kMissing;
  double q25 = kMissing;
  double median = kMissing;
  double q75 = kMissing;
  double maximum = kMissing;
  /// The furthest values within 1.5 interquartile ranges of the quartiles.
  double low_whisker = kMissing;
  double high_whisker = kMissing;
  /// Counts values over 3 interquartile ranges from the quartiles, unless those are equal.
  std::int64_t outliers = 0;
};

/// Collective. Each set holds this rank's values, sorted and without gaps.
std::vector<Box> boxes_of(const Communicator& comm, std::span<const std::vector<double>> sets);

struct Histogram {
  /// One more than there are counts.
  std::vector<double> edges;
  std::vector<std::int64_t> counts;
};

inline constexpr std::size_t kMostListedLevels = 100000;

struct ColumnSummary {
  std::string name;
  bool is_text = false;
  TimeFormat time;
  std::int64_t count = 0;
  std::int64_t missing = 0;
  /// Equal for columns with equal cells.
  std::uint64_t hash = 0;

  // For numbers, with pandas' corrections for bias. The kurtosis is 0 for a normal distribution.
  double mean = kMissing;
  double sd = kMissing;
  double skewness = kMissing;
  double kurtosis = kMissing;
  Box box;
  Histogram histogram;
  bool is_whole = false;

  // For text: how many levels occur, and the commonest with their rows.
  std::int64_t distinct = 0;
  std::vector<std::pair<std::string, std::int64_t>> levels;

  bool varies() const { return is_text ? distinct > 1 : box.minimum < box.maximum; }
  bool is_flag() const { return is_whole && box.minimum == 0 && box.maximum == 1; }
  /// Scales to 0 at the minimum and 1 at the maximum. The column must vary.
  double position_of(double value) const {
    return (value / 2 - box.minimum / 2) / (box.maximum / 2 - box.minimum / 2);
  }
};

/// Collective.
std::vector<ColumnSummary> summarize_columns(const Communicator& comm, const Table& table);

}  // namespace wearcast
