#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "wearcast/table/table.hpp"

namespace wearcast::adjusting {

struct Range {
  double least;
  double most;

  // These cannot overflow.
  double middle() const { return least / 2 + most / 2; }
  double half_width() const { return most / 2 - least / 2; }
};

/// One column among the conditions. Its levels are its categories, or the clusters that its numbers form.
struct Setting {
  std::string name;
  /// In byte order. Only a text column has any.
  std::vector<std::string> categories;
  /// Ascending. Only a column of numbers has any, and a plain continuous one has one.
  std::vector<Range> clusters;
  /// Whether the clusters are so wide that a signal may curve within them.
  bool is_continuous = false;

  /// The column has rows and no gaps. `tools` is ascending.
  static Setting fit(const Column& column, std::span<const double> tools);
  /// Makes one continuous range of the clusters.
  void merge_clusters();

  std::size_t levels() const { return categories.size() + clusters.size(); }
  /// That of the widest cluster, or 0.
  double half_width() const;
  std::string description() const;
};

/// Where a value stands among a setting's levels.
struct Place {
  std::size_t level = 0;
  /// The distance from its cluster's middle, in units of `Setting::half_width`.
  double offset = 0;
};

/// Finds the places of one column's rows. It refers to its arguments.
class PlaceFinder {
 public:
  PlaceFinder(const Setting& setting, const Column& column);

  /// Not set for a gap, an unknown category, or a number between narrow clusters.
  std::optional<Place> at(std::size_t row) const;

 private:
  const Setting& setting_;
  const Column& column_;
  /// By the column's own level, the position among the categories.
  std::vector<std::optional<Place>> of_text_;
  double half_width_;
  /// How far outside a narrow cluster a value may lie.
  double tolerance_ = 0;
};

/// Whether most rows have a level that another tool has too, so that a new tool is likely to have a known
/// one. Also true of a single tool. `tools` is ascending.
bool tools_share_levels(std::span<const std::int64_t> levels, std::span<const double> tools);

}  // namespace wearcast::adjusting
