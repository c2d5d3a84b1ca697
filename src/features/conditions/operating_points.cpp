#include "conditions/operating_points.hpp"

#include <algorithm>
#include <limits>
#include <numeric>
#include <set>

#include "wearcast/core/error.hpp"

namespace wearcast::adjusting {
namespace {

constexpr std::size_t kMostCombinations = 64;
constexpr std::size_t kFewestRowsPerCombination = 10;

/// By setting.
using Places = std::array<Place, kMostConditions>;

std::vector<PlaceFinder> finders_for(std::span<const Setting> settings, const Table& table) {
  std::vector<PlaceFinder> finders;
  finders.reserve(settings.size());
  for (const Setting& setting : settings) finders.emplace_back(setting, table.column(setting.name));
  return finders;
}

std::optional<Places> places_at(std::span<const PlaceFinder> finders, std::size_t row) {
  Places places;
  for (std::size_t i = 0; i < finders.size(); ++i) {
    const std::optional<Place> place = finders[i].at(row);
    if (!place) return std::nullopt;
    places[i] = *place;
  }
  return places;
}

std::int64_t combination_of(std::span<const Setting> settings, const Factor& factor, const Places& places) {
  std::size_t number = 0;
  for (const std::size_t i : factor.settings) number = number * settings[i].levels() + places[i].level;
  return static_cast<std::int64_t>(number);
}

/// Calls `visit` with each value that `Factor::ranges` limits.
template <class Visit>
void for_each_limited(std::span<const Setting> settings, const Places& places, Visit visit) {
  for (std::size_t i = 0; i < settings.size(); ++i) {
    if (!settings[i].is_continuous) continue;
    visit(places[i].offset);
    for (std::size_t j = 0; j < i; ++j) {
      if (!settings[j].is_continuous) continue;
      visit((places[i].offset + places[j].offset) / 2);
      visit((places[i].offset - places[j].offset) / 2);
    }
  }
}

/// The training rows, as the settings stand so far.
struct Survey {
  std::span<const Setting> settings;
  std::vector<Places> rows;

  Survey(std::span<const Setting> all, const Table& table) : settings(all) {
    const std::vector<PlaceFinder> finders = finders_for(settings, table);
    rows.reserve(table.share.rows);
    for (std::size_t row = 0; row < table.share.rows; ++row)
      rows.push_back(places_at(finders, row).value_or(Places()));
  }

  /// Sets the factor's combinations, and returns each row's level.
  std::vector<std::int64_t> combine(Factor& factor) const {
    std::vector<std::int64_t> levels;
    levels.reserve(rows.size());
    for (const Places& places : rows) levels.push_back(combination_of(settings, factor, places));
    const std::set distinct(levels.begin(), levels.end());
    factor.combinations.assign(distinct.begin(), distinct.end());
    for (std::int64_t& level : levels)
      level = std::ranges::lower_bound(factor.combinations, level) - factor.combinations.begin();
    return levels;
  }

  void measure_ranges(std::span<const std::int64_t> levels, std::size_t count, Factor& factor) const {
    constexpr double kInfinity = std::numeric_limits<double>::infinity();
    factor.ranges.assign(factor.combinations.size(), std::vector(count, Range{kInfinity, -kInfinity}));
    std::vector<double> changes(factor.ranges.size());
    const auto is_same = [](const Place& a, const Place& b) { return a.offset == b.offset; };
    for (std::size_t row = 0; row < rows.size(); ++row) {
      const auto level = static_cast<std::size_t>(levels[row]);
      if (changes[level] == 0 || !std::ranges::equal(rows[row], rows[row - 1], is_same)) ++changes[level];
      auto range = factor.ranges[level].begin();
      for_each_limited(settings, rows[row], [&](double value) {
        *range = {std::min(range->least, value), std::max(range->most, value)};
        ++range;
      });
    }
    for (std::size_t level = 0; level < changes.size(); ++level) {
      // A tenth of the whole range of 2. It is more after few values, which new ones would often exceed.
      const double margin = 0.2 + std::min(0.8, 8 / changes[level]);
      for (Range& range : factor.ranges[level]) range = {range.least - margin, range.most + margin};
    }
  }
};

void check_category_count(std::span<const Setting> settings) {
  std::size_t total = 0;
  for (const Setting& setting : settings) total += setting.categories.size();
  if (total <= kMostConditionCategories) return;
  const Setting& largest = *std::ranges::max_element(settings, {}, &Setting::levels);
  throw input_error(
      "[[conditions]] takes up to {} categories in all, and \"{}\" has {}. Name only columns that set the "
      "operating point, such as speed or material, and no identifiers.",
      kMostConditionCategories, largest.name, largest.levels());
}

}  // namespace

OperatingPoints OperatingPoints::fit(const Table& table, std::span<const double> tools) {
  OperatingPoints points;
  std::vector<Setting>& settings = points.settings;
  for (const Column& column : table.columns) settings.push_back(Setting::fit(column, tools));
  check_category_count(settings);

  Factor joint{.settings = std::vector<std::size_t>(settings.size())};
  std::iota(joint.settings.begin(), joint.settings.end(), std::size_t{0});
  // While the combinations are too many, numbers are taken as continuous. After that, texts add their
  // effects.
  while (points.factors.empty()) {
    const std::vector<std::int64_t> levels = Survey(settings, table).combine(joint);
    Setting& finest =
        *std::ranges::max_element(settings, {}, [](const Setting& one) { return one.clusters.size(); });
    const bool can_merge = finest.clusters.size() > 1;
    // Texts have no fit between their combinations and their added effects, so they may have more.
    const std::size_t most = std::min(can_merge ? kMostCombinations : kMostConditionCategories,
                                      tools.size() / kFewestRowsPerCombination);
    if (joint.combinations.size() == std::ranges::max(settings, {}, &Setting::levels).levels() ||
        (joint.combinations.size() <= most && tools_share_levels(levels, tools))) {
      points.factors = {joint};
    } else if (can_merge) {
      finest.merge_clusters();
    } else {
      for (const std::size_t i : joint.settings) {
        if (settings[i].levels() > 1) points.factors.push_back({.settings = {i}});
      }
    }
  }
  const Survey survey(settings, table);
  for (Factor& factor : points.factors)
    survey.measure_ranges(survey.combine(factor), points.range_count(), factor);
  return points;
}

std::size_t OperatingPoints::range_count() const {
  std::size_t count = 0;
  for_each_limited(settings, {}, [&](double /*value*/) { ++count; });
  return count;
}

PointFinder::PointFinder(const OperatingPoints& known, const Table& table)
    : known_(known), finders_(finders_for(known.settings, table)) {}

std::optional<Point> PointFinder::at(std::size_t row) const {
  const std::optional<Places> places = places_at(finders_, row);
  if (!places) return std::nullopt;
  Point point;
  std::ranges::transform(*places, point.offsets.begin(), &Place::offset);
  for (std::size_t i = 0; i < known_.factors.size(); ++i) {
    const Factor& factor = known_.factors[i];
    const std::int64_t combination = combination_of(known_.settings, factor, *places);
    const auto found = std::ranges::lower_bound(factor.combinations, combination);
    if (found == factor.combinations.end() || *found != combination) return std::nullopt;
    point.levels[i] = static_cast<std::size_t>(found - factor.combinations.begin());
    bool is_inside = true;
    auto range = factor.ranges[point.levels[i]].begin();
    for_each_limited(known_.settings, *places, [&](double value) {
      is_inside = is_inside && value >= range->least && value <= range->most;
      ++range;
    });
    if (!is_inside) return std::nullopt;
  }
  return point;
}

}  // namespace wearcast::adjusting
