#include "measure/condition_search.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <numeric>
#include <utility>

#include "measure/by_group.hpp"
#include "roles/column_names.hpp"
#include "wearcast/core/names.hpp"
#include "wearcast/core/portable_math.hpp"

namespace wearcast {
namespace {

constexpr std::int64_t kSearchedRows = 4000;
constexpr std::size_t kSearchedColumns = 48;
constexpr std::size_t kMostFoundConditions = 4;

/// Text, or a name that settings often have. Such a column is preferred to one that does just as well.
bool looks_like_setting(const ColumnSummary& column) {
  return column.is_text ||
         NameWords(column.name)
             .has({"condition", "depth", "doc", "feed", "feedrate", "load", "material", "mode", "op",
                   "program", "regime", "rpm", "setpoint", "setting", "speed"});
}

/// The columns that could be a signal or a condition, the likelier conditions first.
std::vector<std::size_t> columns_to_search(const Exploration& found) {
  const std::vector<std::string> of_label = columns_in({&found.problem.terms.label, 1});
  std::vector<std::size_t> columns;
  for (std::size_t j = 0; j < found.data_columns; ++j) {
    const ColumnSummary& column = found.columns[j];
    const bool is_usable =
        column.is_text ? column.distinct <= std::int64_t{kMostConditionCategories / kMostFoundConditions}
                       : !column.time && column.sd > 1e-100 && column.sd < 1e100;
    if (is_usable && column.varies() && 5 * column.missing <= column.count &&
        !find_name(of_label, column.name) && !has_role(found.problem.roles, column.name) &&
        !find_name(found.guesses.counters, column.name) && outcome_named(column.name) == Outcome::none)
      columns.push_back(j);
  }
  const auto is_unlikely = [&](std::size_t j) { return !looks_like_setting(found.columns[j]); };
  // In a wide table, the settings usually stand first or last.
  std::ranges::stable_sort(columns, {}, [&](std::size_t j) {
    return std::pair(is_unlikely(j), std::min(j, found.data_columns - j));
  });
  columns.resize(std::min(columns.size(), kSearchedColumns));
  std::ranges::sort(columns, {}, [&](std::size_t j) { return std::pair(is_unlikely(j), j); });
  return columns;
}

/// Limits the values to their 2nd and 98th percentiles, since a few spikes or dropouts would hide a trend.
std::vector<double> with_ends_clipped(std::span<const double> values) {
  std::vector<double> present;
  std::ranges::remove_copy_if(values, std::back_inserter(present), is_missing);
  const auto of_rank = [&](std::ptrdiff_t rank) {
    std::ranges::nth_element(present, present.begin() + rank);
    return present[static_cast<std::size_t>(rank)];
  };
  std::vector<double> clipped(values.begin(), values.end());
  if (present.empty()) return clipped;
  const double least = of_rank(std::ssize(present) / 50);
  const double most = of_rank(std::ssize(present) - 1 - std::ssize(present) / 50);
  for (double& value : clipped) value = is_missing(value) ? value : std::clamp(value, least, most);
  return clipped;
}

/// Some tools' rows, tool by tool and in order. Every rank has all of them.
struct SearchRows {
  Table table;
  std::vector<double> tools;

  /// The mean square of the change over a few rows, in which wear has little part.
  double jumps(std::span<const double> values) const {
    constexpr std::size_t kLag = 4;
    double sum = 0;
    double count = 0;
    for (std::size_t row = kLag; row < values.size(); ++row) {
      const double change = values[row] - values[row - kLag];
      if (is_missing(change) || tools[row] != tools[row - kLag]) continue;
      sum += change * change;
      ++count;
    }
    return count > 0 ? sum / count : 0;
  }

  /// The share of the variance within tools that goes with the tenth of its life that a tool is in.
  double trend(std::span<const double> measured) const {
    constexpr std::size_t kPhases = 10;
    const std::vector<double> values = with_ends_clipped(measured);
    std::array<double, kPhases> sums{};
    std::array<double, kPhases> counts{};
    double squares = 0;
    for (std::size_t first = 0, end = 0; first < values.size(); first = end) {
      end = static_cast<std::size_t>(std::ranges::upper_bound(tools, tools[first]) - tools.begin());
      const std::span<const double> own = std::span(values).subspan(first, end - first);
      const double mean = moments(Communicator::self(), own, RowMask(own.size(), 1)).mean;
      for (std::size_t i = 0; i < own.size(); ++i) {
        if (is_missing(own[i])) continue;
        sums[i * kPhases / own.size()] += own[i] - mean;
        ++counts[i * kPhases / own.size()];
        squares += (own[i] - mean) * (own[i] - mean);
      }
    }
    if (squares == 0) return 0;
    double explained = 0;
    for (std::size_t k = 0; k < kPhases; ++k) explained += sums[k] * sums[k] / std::max(counts[k], 1.0);
    // Noise alone explains about one row's share for each phase.
    return explained / squares - 2 * kPhases / std::accumulate(counts.begin(), counts.end(), 0.0);
  }
};

SearchRows sample_for_search(const Communicator& comm, const Table& table, const Column& tools,
                             const Column* order, std::span<const std::size_t> columns,
                             std::int64_t tool_rows) {
  constexpr std::int64_t kFewestTools = 20;
  const std::vector<std::size_t> chosen =
      evenly_spaced(groups_in_order(comm, tools),
                    static_cast<std::size_t>(std::max(kFewestTools, kSearchedRows / tool_rows)));
  std::vector<double> is_chosen(tools.levels.size());
  for (const std::size_t tool : chosen) is_chosen[tool] = 1;
  RowMask mask(table.share.rows);
  for (std::size_t row = 0; row < mask.size(); ++row) mask[row] = of_row(is_chosen, tools, row) == 1 ? 1 : 0;
  const OrderedSample sample(
      comm, {mask, tools.values, order != nullptr ? OptionalColumn(order->values) : std::nullopt},
      kSearchedRows);
  SearchRows rows{{.share = Share::of(static_cast<std::int64_t>(sample.size()), 0, 1)},
                  sample.take(tools.values)};
  for (const std::size_t j : columns) rows.table.columns.push_back(sample.take(table.columns[j]));
  return rows;
}

/// Columns are named by their position in the rows' table.
class ConditionSearch {
 public:
  using Columns = std::vector<std::size_t>;

  /// What adjusting leaves of one numeric column.
  struct Rest {
    /// The share of its jumps.
    double jumps = 1;
    double trend = 0;
  };

  explicit ConditionSearch(const SearchRows& rows) : rows_(rows) {
    for (std::size_t j = 0; j < rows.table.columns.size(); ++j) {
      const Column& column = rows.table.columns[j];
      jumps_.push_back(rows.jumps(column.values));
      least_shares_.push_back(1e-8);
      if (jumps_[j] == 0) continue;
      if (!column.is_text) numbers_.push_back(j);
      // A column that has a trend within its own clusters is a signal.
      const Rest own = column.is_text ? Rest() : adjust({j}, {j}, 0).at(j);
      if (own.trend < 0.2) candidates_.push_back(j);
      // Of the columns that tell the same clusters apart, the noisiest must not win by explaining the others.
      constexpr double kClustered = 0.05;
      if (own.trend < 0.2 && own.jumps < kClustered) least_shares_[j] = kClustered;
    }
    least_gain_ = 0.2 * std::max(1.0, static_cast<double>(numbers_.size()) / 4);
  }

  /// Adds the best column while that helps. One signal often explains the others better than any single
  /// condition does, so the chosen ones are then exchanged or dropped.
  Columns search() {
    Columns chosen;
    while (chosen.size() < kMostFoundConditions && improve(chosen, chosen.size())) {
    }
    for (bool has_changed = chosen.size() > 1; std::exchange(has_changed, false);) {
      for (std::size_t place = 0; place < chosen.size(); ++place) has_changed |= improve(chosen, place);
    }
    for (std::size_t place = chosen.size(); place-- > 0;) {
      Columns fewer = chosen;
      fewer.erase(fewer.begin() + static_cast<std::ptrdiff_t>(place));
      if (loss(fewer) < loss(chosen) + 2 * least_gain_) chosen = fewer;
    }
    return chosen;
  }

  /// Of the numeric columns other than the conditions.
  const std::map<std::size_t, Rest>& rests(Columns conditions) {
    std::ranges::sort(conditions);
    const auto [entry, is_new] = known_.try_emplace(conditions);
    if (is_new && !conditions.empty()) {
      constexpr std::size_t kRoughDegree = 3;
      Columns others;
      std::ranges::set_difference(numbers_, conditions, std::back_inserter(others));
      entry->second = adjust(conditions, others, kRoughDegree);
    }
    return entry->second;
  }

 private:
  std::map<std::size_t, Rest> adjust(const Columns& conditions, const Columns& columns,
                                     std::size_t degree) const {
    const Table& table = rows_.table;
    std::vector<std::string> names;
    for (const std::size_t j : conditions) names.push_back(table.columns[j].name);
    std::vector<Expression> signals;
    for (const std::size_t j : columns) signals.push_back({.name = table.columns[j].name});
    const std::vector<Buffer<double>> values =
        ConditionAdjustment::fit(Communicator::self(), table, names, signals,
                                 {RowMask(table.share.rows, 1), rows_.tools}, degree)
            .apply(table, signals);
    std::map<std::size_t, Rest> rests;
    for (std::size_t i = 0; i < columns.size(); ++i) {
      const double jumps = rows_.jumps(values[i]);
      rests[columns[i]] = {jumps / jumps_[columns[i]], jumps > 0 ? rows_.trend(values[i]) : 0};
    }
    return rests;
  }

  /// Up to constants, minus the log-likelihood that the conditions jump freely and all else follows them.
  double loss(const Columns& conditions) {
    double sum = 0;
    for (const auto& [j, rest] : rests(conditions))
      sum += portable_log(std::clamp(rest.jumps, least_shares_[j], 1.0));
    return sum;
  }

  /// Puts the best candidate at the place, which may be a new one at the end. Returns whether any was better.
  bool improve(Columns& chosen, std::size_t place) {
    const Columns before = chosen;
    for (const std::size_t candidate : candidates_) {
      if (std::ranges::count(before, candidate) > 0) continue;
      Columns tried = before;
      if (place == before.size()) {
        // What the others nearly determine is a signal, although it may fill in where their fit is rough.
        const auto rest = rests(before).find(candidate);
        if (rest != rests(before).end() && rest->second.jumps < 0.1) continue;
        tried.emplace_back();
      }
      tried[place] = candidate;
      if (loss(tried) < loss(chosen) - least_gain_) chosen = tried;
    }
    return chosen != before;
  }

  const SearchRows& rows_;
  Columns numbers_;
  Columns candidates_;
  // By column.
  std::vector<double> jumps_;
  std::vector<double> least_shares_;
  double least_gain_ = 0;
  std::map<Columns, std::map<std::size_t, Rest>> known_;
};

/// Whether it is a signal that changes within about 50 rows. Slower changes leave history terms useful.
bool is_restless_signal(const Exploration& found, std::size_t column) {
  const auto signal = std::ranges::find(found.signals, column);
  if (signal == found.signals.end()) return false;
  const Memory& memory = found.timing.memories[static_cast<std::size_t>(signal - found.signals.begin())];
  return !memory.autocorrelation.empty() && memory.autocorrelation[0] < 0.98;
}

}  // namespace

std::vector<std::string> find_conditions(const Communicator& comm, const Table& table, const Column& tools,
                                         const Column* order, const Exploration& found) {
  const std::vector<std::size_t> columns = columns_to_search(found);
  const auto is_restless = [&](std::size_t j) { return is_restless_signal(found, j); };
  if (found.rows < 100 || found.timing.median_rows < kFewestRowsForHistory ||
      std::ranges::none_of(columns, is_restless))
    return {};
  const SearchRows rows = sample_for_search(comm, table, tools, order, columns, found.timing.median_rows);
  ConditionSearch search(rows);
  ConditionSearch::Columns chosen = search.search();

  std::size_t explained = 0;
  std::size_t uncovered = 0;
  for (const auto& [j, rest] : search.rests(chosen)) {
    if (!is_restless(columns[j]) || rest.jumps > 0.5) continue;
    ++explained;
    uncovered += rest.trend > std::max(0.1, 2 * rows.trend(rows.table.columns[j].values)) ? 1 : 0;
  }
  if (uncovered == 0 || 4 * uncovered < explained || 4 * explained < search.rests(chosen).size()) return {};
  std::ranges::sort(chosen, {}, [&](std::size_t j) { return columns[j]; });
  std::vector<std::string> names;
  for (const std::size_t j : chosen) names.push_back(rows.table.columns[j].name);
  return names;
}

}  // namespace wearcast
