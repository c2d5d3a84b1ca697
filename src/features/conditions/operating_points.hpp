#pragma once

#include <array>

#include "conditions/setting.hpp"
#include "wearcast/features/conditions.hpp"

namespace wearcast::adjusting {

/// The combinations of some settings' levels that training had. Those are the factor's own levels.
struct Factor {
  /// Positions in `OperatingPoints::settings`.
  std::vector<std::size_t> settings;
  /// Ascending. Each is a number whose digits are the levels of the settings.
  std::vector<std::int64_t> combinations;
  /// By combination, the allowed range of each continuous setting's offset, and of the mean and half the
  /// difference of each two. So settings that rose and fell together in training must do so still.
  std::vector<std::vector<Range>> ranges;
};

/// One row's conditions.
struct Point {
  /// By factor.
  std::array<std::size_t, kMostConditions> levels{};
  /// By setting.
  std::array<double, kMostConditions> offsets{};
};

/// The conditions that training had.
struct OperatingPoints {
  std::vector<Setting> settings;
  /// One for all settings together, or one for each text if their combinations are too many to fit.
  std::vector<Factor> factors;

  /// Each of the table's columns is a setting. It has rows and no gaps, and `tools` is ascending.
  static OperatingPoints fit(const Table& table, std::span<const double> tools);

  /// The length of each list in `Factor::ranges`.
  std::size_t range_count() const;
};

/// Finds the points of a table's rows. It refers to its arguments.
class PointFinder {
 public:
  PointFinder(const OperatingPoints& known, const Table& table);

  /// Not set if the row's conditions have a gap, or are unlike any in training.
  std::optional<Point> at(std::size_t row) const;

 private:
  const OperatingPoints& known_;
  std::vector<PlaceFinder> finders_;
};

}  // namespace wearcast::adjusting
