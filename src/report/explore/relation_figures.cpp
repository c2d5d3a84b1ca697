#include "wearcast/core/format.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "explore/data_figures.hpp"
#include "wearcast/chart/diagrams.hpp"
#include "wearcast/core/names.hpp"

namespace wearcast::report {
namespace {

using namespace chart;

constexpr std::size_t kMostNamed = 28;
constexpr std::size_t kMostMapped = 220;
constexpr std::size_t kMostPaired = 6;

Picture correlation_map(const Exploration& found, const Quantities& quantities,
                        std::span<const std::size_t> columns) {
  HeatMap map{.scale_title = "correlation (r)"};
  for (const std::size_t i : columns) {
    map.rows.push_back(listed_name(found, quantities, i));
    std::vector<double>& row = map.values.emplace_back();
    for (const std::size_t j : columns) row.push_back(found.correlation(i, j));
    if (columns.size() > kMostNamed) continue;
    std::vector<std::string>& texts = map.texts.emplace_back();
    for (const double value : row) texts.push_back(fixed_text(value, 2));
  }
  map.columns = map.rows;
  return {draw(map, kWhole)};
}

/// Columns of 0 and 1 would show as four dots.
std::vector<std::size_t> columns_to_pair(const Exploration& found) {
  std::vector<std::size_t> columns = found.drawn;
  std::erase_if(columns, [&](std::size_t j) { return found.columns[j].is_flag(); });
  return distinct_signals(found, columns.size() > 1 ? columns : found.drawn, kMostPaired);
}

void add_scatter_matrix(const Exploration& found, const Quantities& quantities, Page& page) {
  const std::vector<std::size_t> columns = columns_to_pair(found);
  if (columns.size() < 2) return;
  std::vector<std::vector<Plot>> plots(columns.size());
  std::vector<std::vector<double>> coefficients(columns.size());
  for (std::size_t i = 0; i < columns.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      add_scatter(found, found.sampled(columns[j]), found.sampled(columns[i]), 2.8, plots[i].emplace_back());
      coefficients[i].push_back(found.correlation(columns[i], columns[j]));
    }
    const ColumnSummary& column = found.columns[columns[i]];
    Plot& own = plots[i].emplace_back(Plot{{quantity_of(found, quantities, columns[i]).axis(),
                                            column.is_whole ? Axis::Kind::count : Axis::Kind::number},
                                           {.includes = {0}}});
    add_histogram(histogram_within_range(column), 1, own);
    own.marks.front().pen.colour = kGrey;
  }
  page.figure(
      {"scatter-matrix",
       "Signals against each other",
       fmt::format(
           "{}{} The histograms on the diagonal and the correlations are from all rows.",
           found.drawn.size() == columns.size() ? ""
           : found.drawn.front() == found.label
               ? "These signals follow the label most closely, leaving out near copies of each other. "
               : "These are the first signals, leaving out near copies of each other. ",
           sample_text(found)),
       {draw_pairs(plots, coefficients, kWhole)}});
}

Figure scree_figure(const Components& components) {
  constexpr std::size_t kMostShown = 20;
  Plot plot{{"component", Axis::Kind::count}, {"share of the variance", Axis::Kind::share, {0, 1}}};
  std::vector<Point> totals;
  double total = 0;
  std::int64_t needed = 1;
  for (std::size_t k = 0; k < components.size(); ++k) {
    total += components.shares[k];
    needed += total < 0.95 ? 1 : 0;
    if (k >= kMostShown) continue;
    const auto x = static_cast<double>(k + 1);
    plot.rectangle({x - 0.38, 0}, {x + 0.38, components.shares[k]}, {series_colour(0)}, "this component");
    totals.push_back({x, total});
  }
  plot.line(totals, {series_colour(1), 2}, "all up to this one");
  plot.dots(totals, {series_colour(1), 6});
  return {"pca-scree", "Variance in each component",
          fmt::format("It takes {} to keep 95% of the variance of {}.", counted(needed, "component"),
                      counted(std::ssize(components.means), "signal")),
          picture(plot, kHalf, 360)};
}

Figure loadings_figure(const Exploration& found, const Quantities& quantities) {
  constexpr std::size_t kMostSignals = 20;
  const Components& components = found.components;
  const std::size_t count = std::min<std::size_t>(components.size(), 8);
  // Each component in turn names the signal that weighs most in it.
  std::vector<std::size_t> chosen;
  for (std::size_t turn = 0; chosen.size() < std::min(kMostSignals, found.signals.size()); ++turn) {
    std::vector<double> loadings = components.loadings[turn % std::min<std::size_t>(count, 4)];
    for (double& loading : loadings) loading = std::abs(loading);
    for (const std::size_t i : chosen) loadings[i] = -1;
    chosen.push_back(static_cast<std::size_t>(std::ranges::max_element(loadings) - loadings.begin()));
  }
  std::ranges::sort(chosen);
  HeatMap map{.column_title = "component", .scale_title = "weight (loading)"};
  for (std::size_t k = 0; k < count; ++k) map.columns.push_back(fmt::format("PC{}", k + 1));
  for (const std::size_t i : chosen) {
    map.rows.push_back(listed_name(found, quantities, found.signals[i]));
    map.values.emplace_back();
    map.texts.emplace_back();
    for (std::size_t k = 0; k < count; ++k)
      map.texts.back().push_back(fixed_text(map.values.back().emplace_back(components.loadings[k][i]), 2));
  }
  return {"pca-loadings",
          "What each component is made of",
          chosen.size() < found.signals.size()
              ? fmt::format("The {} signals that weigh most in the first components.", chosen.size())
              : "Each signal's weight in each component.",
          {draw(map, kWhole)}};
}

}  // namespace

void add_scatter(const Exploration& found, std::span<const double> x, std::span<const double> y, double size,
                 Plot& plot) {
  const std::size_t groups = found.group_names.size() <= kColourCount ? found.group_names.size() : 1;
  std::vector<std::vector<Point>> clouds(groups);
  for (std::size_t row = 0; row < x.size(); ++row)
    clouds[groups > 1 ? static_cast<std::size_t>(found.sample.groups[row]) : 0].push_back({x[row], y[row]});
  std::vector<std::size_t> order(groups);
  std::iota(order.begin(), order.end(), std::size_t{0});
  // A rare group goes on top.
  std::ranges::stable_sort(order, {},
                           [&](std::size_t group) { return 5 * groups * clouds[group].size() < x.size(); });
  for (const std::size_t group : order) {
    plot.dots(clouds[group],
              x.size() < 100 ? Pen{series_colour(group), 7, 0.8} : Pen{series_colour(group), size, 0.45},
              groups > 1 ? found.boxes.noun + ' ' + found.group_names[group] : "");
  }
}

std::string sample_text(const Exploration& found) {
  const auto rows = std::ssize(found.sample.groups);
  return rows == found.rows
             ? fmt::format("The dots show all {}.", counted(rows, "row"))
             : fmt::format("The dots show a sample of {}, including those with extreme values.",
                           counted(rows, "row"));
}

void add_correlations(const Exploration& found, const Quantities& quantities, Page& page) {
  const std::span<const std::size_t> all = found.compared;
  const bool is_wide = all.size() > kMostNamed;
  const std::span<const std::size_t> named = is_wide ? std::span(found.drawn) : all;
  if (named.size() > 1) {
    page.figure({"correlations", "Correlations",
                 is_wide ? "For the columns that have figures below. Near 1 or −1, two columns carry much "
                           "the same information."
                         : "For each pair of numeric columns that vary, from the rows in which both have a "
                           "value. Near 1 or −1, two columns carry much the same information.",
                 correlation_map(found, quantities, named)});
  }
  if (is_wide) {
    const std::size_t count = std::min(all.size(), kMostMapped);
    page.figure(
        {"correlations-overview",
         fmt::format("Correlations of {} {} columns", count < all.size() ? "the first" : "all", count),
         "The columns are in the data's order. If there is no room for all names, only some are shown. The "
         "numbers are in results.json.",
         correlation_map(found, quantities, all.first(count))});
  }
  add_scatter_matrix(found, quantities, page);
}

void add_components(const Exploration& found, const Quantities& quantities, Page& page) {
  const Components& components = found.components;
  if (components.size() == 0) return;
  page.paragraph(fmt::format(
      "Principal components (PC) are weighted sums of the signals, in the order of how much of the variation "
      "they hold. If a few hold most of it, the signals largely repeat each other. These are from {}, each "
      "scaled to a variance of 1, with its mean in place of any missing values.",
      counted(std::ssize(found.signals), "signal")));
  page.figure(scree_figure(components));
  if (components.size() > 1) {
    const auto title = [&](std::size_t k) {
      return fmt::format("PC{} ({} of the variance)", k + 1, percent_text(components.shares[k]));
    };
    Plot plot{{title(0)}, {title(1)}};
    add_scatter(found, found.sample.scores[0], found.sample.scores[1], 4, plot);
    page.figure(
        {"pca-components", "The first two components", sample_text(found), picture(plot, kHalf, 360)});
  }
  page.figure(loadings_figure(found, quantities));
}

}  // namespace wearcast::report
