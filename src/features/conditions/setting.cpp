#include "conditions/setting.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <numeric>
#include <set>

#include "wearcast/core/format.hpp"
#include "wearcast/table/statistics.hpp"

namespace wearcast::adjusting {
namespace {

constexpr std::size_t kMostClusters = 16;
constexpr std::size_t kFewestRowsPerCluster = 8;
/// The narrowest gap between clusters, in standard deviations of the most scattered one.
constexpr double kSeparation = 2.5;

using Values = std::span<const double>;

double deviation_of(Values sorted) {
  double sum = 0;
  double squares = 0;
  for (const double value : sorted) {
    const double distance = value - sorted[sorted.size() / 2];
    sum += distance;
    squares += distance * distance;
  }
  const auto count = static_cast<double>(sorted.size());
  return std::sqrt(std::abs(squares - sum * sum / count) / count);
}

/// The positions of the values that follow the widest gaps, the widest first.
std::vector<std::size_t> widest_gaps(Values sorted, std::size_t most) {
  std::vector<std::size_t> gaps;
  for (std::size_t i = 1; i < sorted.size(); ++i) {
    if (sorted[i] > sorted[i - 1]) gaps.push_back(i);
  }
  const auto end = gaps.begin() + static_cast<std::ptrdiff_t>(std::min(most, gaps.size()));
  std::ranges::partial_sort(gaps, end, {},
                            [&](std::size_t i) { return std::pair(sorted[i - 1] - sorted[i], i); });
  gaps.erase(end, gaps.end());
  return gaps;
}

std::vector<Values> cut_at(Values sorted, std::vector<std::size_t> starts) {
  starts.insert(starts.end(), {0, sorted.size()});
  std::ranges::sort(starts);
  std::vector<Values> parts;
  for (std::size_t i = 1; i < starts.size(); ++i)
    parts.push_back(sorted.subspan(starts[i - 1], starts[i] - starts[i - 1]));
  return parts;
}

/// Cuts at as many of the widest gaps as leave the parts well apart.
std::vector<Values> find_clusters(Values sorted) {
  const std::size_t most = std::clamp<std::size_t>(sorted.size() / kFewestRowsPerCluster, 1, kMostClusters);
  for (std::vector<std::size_t> gaps = widest_gaps(sorted, most - 1); !gaps.empty(); gaps.pop_back()) {
    const double narrowest = sorted[gaps.back()] - sorted[gaps.back() - 1];
    std::vector<Values> parts = cut_at(sorted, gaps);
    if (std::ranges::all_of(parts,
                            [&](Values part) { return kSeparation * deviation_of(part) <= narrowest; }))
      return parts;
  }
  return {sorted};
}

/// Infinite for a single cluster.
double narrowest_gap(std::span<const Range> clusters) {
  double gap = std::numeric_limits<double>::infinity();
  for (std::size_t i = 1; i < clusters.size(); ++i)
    gap = std::min(gap, clusters[i].least - clusters[i - 1].most);
  return gap;
}

std::size_t nearest_cluster(std::span<const Range> clusters, double value) {
  std::size_t level = 0;
  while (level + 1 < clusters.size() &&
         value > Range{clusters[level].most, clusters[level + 1].least}.middle())
    ++level;
  return level;
}

}  // namespace

Setting Setting::fit(const Column& column, std::span<const double> tools) {
  Setting setting{.name = column.name};
  if (column.is_text) {
    std::set<std::string> seen;
    for (const double code : std::set(column.values.begin(), column.values.end()))
      seen.insert(column.spell(code));
    setting.categories.assign(seen.begin(), seen.end());
    return setting;
  }
  std::vector<double> sorted(column.values.begin(), column.values.end());
  sort_present(sorted);
  const std::vector<Values> parts = find_clusters(sorted);
  for (const Values part : parts) setting.clusters.push_back({part.front(), part.back()});
  // A continuous column with a few outliers has clusters too, but only one that is large.
  const auto is_large = [&](Values part) { return 20 * part.size() >= sorted.size(); };
  setting.is_continuous =
      setting.half_width() > 0 && (std::ranges::count_if(parts, is_large) < 2 ||
                                   4 * setting.half_width() > narrowest_gap(setting.clusters));

  std::vector<std::int64_t> levels;
  levels.reserve(tools.size());
  for (const double value : column.values)
    levels.push_back(static_cast<std::int64_t>(nearest_cluster(setting.clusters, value)));
  if (!tools_share_levels(levels, tools)) setting.merge_clusters();
  return setting;
}

void Setting::merge_clusters() {
  clusters = {{clusters.front().least, clusters.back().most}};
  is_continuous = half_width() > 0;
}

double Setting::half_width() const {
  double widest = 0;
  for (const Range& cluster : clusters) widest = std::max(widest, cluster.half_width());
  return widest;
}

std::string Setting::description() const {
  if (levels() == 1) return name + (is_continuous ? " (continuous)" : " (constant)");
  return fmt::format("{} ({} {})", name, levels(),
                     !categories.empty() ? "categories"
                     : is_continuous     ? "ranges"
                                         : "levels");
}

PlaceFinder::PlaceFinder(const Setting& setting, const Column& column)
    : setting_(setting), column_(column), half_width_(setting.half_width()) {
  for (const std::string& text : column.levels) {
    const auto known = std::ranges::lower_bound(setting.categories, text);
    std::optional<Place>& place = of_text_.emplace_back();
    if (known != setting.categories.end() && *known == text)
      place = Place{static_cast<std::size_t>(known - setting.categories.begin())};
  }
  const std::vector<Range>& clusters = setting.clusters;
  if (clusters.empty()) return;
  // A constant may have been saved with fewer digits.
  tolerance_ = std::max(half_width_, clusters.size() > 1 ? narrowest_gap(clusters) / 20
                                                         : 1e-6 * std::abs(clusters[0].middle()));
}

std::optional<Place> PlaceFinder::at(std::size_t row) const {
  const double value = column_.values[row];
  if (is_missing(value)) return std::nullopt;
  if (column_.is_text) return of_text_[static_cast<std::size_t>(value)];
  if (setting_.clusters.empty()) return std::nullopt;
  const std::size_t level = nearest_cluster(setting_.clusters, value);
  const Range& cluster = setting_.clusters[level];
  const double offset = half_width_ > 0 ? (value - cluster.middle()) / half_width_ : 0;
  if (setting_.is_continuous) return Place{level, offset};
  if (value < cluster.least - tolerance_ || value > cluster.most + tolerance_) return std::nullopt;
  // The tolerance can be many times a cluster's width, and a slope that was fitted inside does not reach so
  // far.
  return Place{level, std::clamp(offset, -2.0, 2.0)};
}

bool tools_share_levels(std::span<const std::int64_t> levels, std::span<const double> tools) {
  struct Use {
    double first_tool;
    double last_tool = first_tool;
    std::size_t rows = 0;
  };
  std::map<std::int64_t, Use> uses;
  for (std::size_t row = 0; row < levels.size(); ++row) {
    Use& use = uses.try_emplace(levels[row], Use{tools[row]}).first->second;
    use.last_tool = tools[row];
    ++use.rows;
  }
  std::size_t shared = 0;
  for (const auto& [level, use] : uses) shared += use.first_tool != use.last_tool ? use.rows : 0;
  return tools.front() == tools.back() || 4 * shared >= 3 * levels.size();
}

}  // namespace wearcast::adjusting
