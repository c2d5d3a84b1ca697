#include "wearcast/core/format.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "explore/data_figures.hpp"
#include "wearcast/core/names.hpp"
#include "wearcast/core/portable_math.hpp"

namespace wearcast::report {
namespace {

using namespace chart;

constexpr std::size_t kMostListed = 250;
constexpr std::size_t kMostBars = 12;

std::string role_of(const Exploration& found, std::size_t j) {
  const Roles& roles = found.problem.roles;
  const std::string& name = found.columns[j].name;
  if (j == found.label) return "label";
  if (find_name(roles.group, name)) return "group";
  return name == roles.order ? "order" : name == roles.event ? "event" : name == roles.weight ? "weight" : "";
}

/// "VB: flank wear (mm)". Formulas need the column's own name, so that stays.
std::string name_with_title(const std::string& name, const Quantities& quantities) {
  const Quantity quantity = quantities.column(name);
  if (quantities.listed(name) != name) return name + ": " + quantity.axis();
  return quantity.name == name ? quantity.axis() : name;
}

/// The digits to show: four, or more if those would make the quartiles look alike.
int digits_for(const ColumnSummary& column) {
  int digits = 4;
  double ratio = column.sd > 0 ? std::abs(column.mean) / column.sd : 0;
  for (; ratio > 100 && digits < 8; ++digits) ratio /= 10;
  return digits;
}

/// The histogram, smoothed by a normal kernel that is a bin wide and is mirrored at the ends. Its area is 1.
std::vector<Point> density_of(const Histogram& histogram, double rows) {
  const std::vector<double>& edges = histogram.edges;
  const double width = edges[1] - edges[0];
  const auto kernel = [&](double away) {
    return portable_exp(-(away / width) * (away / width) / 2) * 0.3989422804 / width;
  };
  const std::size_t steps = 4 * histogram.counts.size();
  std::vector<Point> curve;
  for (std::size_t step = 0; step <= steps; ++step) {
    const double x =
        std::lerp(edges.front(), edges.back(), static_cast<double>(step) / static_cast<double>(steps));
    double height = 0;
    for (std::size_t bin = 0; bin < histogram.counts.size(); ++bin) {
      const double centre = std::midpoint(edges[bin], edges[bin + 1]);
      height += static_cast<double>(histogram.counts[bin]) *
                (kernel(x - centre) + kernel((x - edges.front()) + (centre - edges.front())) +
                 kernel((edges.back() - x) + (edges.back() - centre)));
    }
    curve.push_back({x, height / rows});
  }
  return curve;
}

Figure density_figure(const ColumnSummary& label, const Quantity& quantity) {
  const Histogram histogram = histogram_within_range(label);
  const auto rows = static_cast<double>(label.count);
  Plot plot{{quantity.axis()},
            {.title = "share of the rows " + (quantity.unit.empty() ? "per unit" : quantity.per_unit()),
             .includes = {0}}};
  add_histogram(histogram, 1 / rows / (histogram.edges[1] - histogram.edges[0]), plot);
  plot.marks.front().pen.opacity = 0.35;
  plot.line(density_of(histogram, rows), {series_colour(0), 2}, "smoothed");
  plot.guides.push_back(
      {Guide::Kind::vertical, label.box.median, "median " + quantity.amount(number_text(label.box.median))});
  return {"label-density", "Distribution of " + quantity.name,
          fmt::format("From all {}. The values run from {} to {}.", counted(label.count, "row"),
                      number_text(label.box.minimum), quantity.amount(number_text(label.box.maximum))),
          picture(plot, kWhole, 280)};
}

Figure class_figure(const Exploration& found, const Quantity& label) {
  std::vector<std::pair<std::string, std::int64_t>> classes;
  classes.reserve(found.class_rows.size());
  for (std::size_t k = 0; k < found.class_rows.size(); ++k)
    classes.emplace_back(found.problem.class_names()[k], found.class_rows[k]);
  if (classes.size() > kMostBars)
    std::ranges::stable_sort(classes, std::greater(), [](const auto& own) { return own.second; });
  Plot plot{{"rows", Axis::Kind::count}, {"class"}};
  for (const auto& [name, rows] : std::span(classes).first(std::min(classes.size(), kMostBars)))
    plot.bar(name, static_cast<double>(rows), series_colour(0), count_text(rows));
  return {"label-classes", capitalized(label.name) + ": rows in each class",
          classes.size() > kMostBars
              ? fmt::format("The {} most common of {} classes.", kMostBars, classes.size())
              : "",
          picture(plot, kHalf)};
}

}  // namespace

Quantity quantity_of(const Exploration& found, const Quantities& quantities, std::size_t column) {
  return column == found.label ? quantities.label() : quantities.column(found.columns[column].name);
}

std::string listed_name(const Exploration& found, const Quantities& quantities, std::size_t column) {
  return column >= found.data_columns ? quantities.label().name
                                      : quantities.listed(found.columns[column].name);
}

Histogram histogram_within_range(const ColumnSummary& column) {
  Histogram histogram = column.histogram;
  if (column.is_whole) histogram.edges.back() = std::min(histogram.edges.back(), column.box.maximum + 0.5);
  return histogram;
}

void add_histogram(const Histogram& histogram, double factor, Plot& plot) {
  const double lowest = static_cast<double>(std::ranges::max(histogram.counts)) / 100;
  for (std::size_t bin = 0; bin < histogram.counts.size(); ++bin) {
    if (histogram.counts[bin] == 0) continue;
    // A narrower bin is as much higher, so that areas stay in proportion to the counts.
    const double width = histogram.edges[bin + 1] - histogram.edges[bin];
    const double stretch = width > 0 ? (histogram.edges[1] - histogram.edges[0]) / width : 1;
    const double height = std::max(static_cast<double>(histogram.counts[bin]) * stretch, lowest) * factor;
    plot.rectangle({histogram.edges[bin], 0}, {histogram.edges[bin + 1], height}, {series_colour(0), 1, 0.7});
  }
}

void add_column_tables(const Exploration& found, const Quantities& quantities, Page& page) {
  PageTable numbers{{"Column", "Role", "Values", "Missing", "Mean", "SD", "Min", "25%", "Median", "75%",
                     "Max", "Skew", "Kurtosis"},
                    "wlrrrrrrrrrrr"};
  PageTable times{{"Time column", "Role", "Values", "Missing", "First", "Median", "Last"}, "llrrlll"};
  PageTable texts{
      {"Text column", "Role", "Values", "Missing", "Different values", "The most common, with their rows"},
      "llrrrw"};
  for (std::size_t j = 0; j < std::min(found.data_columns, kMostListed); ++j) {
    const ColumnSummary& column = found.columns[j];
    const Box& box = column.box;
    std::vector<std::string>& row = (column.is_text ? texts
                                     : column.time  ? times
                                                    : numbers)
                                        .rows.emplace_back();
    row = {name_with_title(column.name, quantities), role_of(found, j), count_text(column.count),
           count_text(column.missing)};
    if (column.is_text) {
      std::vector<std::string> levels;
      for (const auto& [level, rows] :
           std::span(column.levels).first(std::min<std::size_t>(column.levels.size(), 6)))
        levels.push_back(fmt::format("{} ({})", shortened(level, 180), count_text(rows)));
      row.insert(row.end(),
                 {count_text(column.distinct), list_names(levels) + (column.distinct > 6 ? ", …" : "")});
    } else if (column.time) {
      for (const double value : {box.minimum, box.median, box.maximum})
        row.push_back(is_missing(value) ? "" : spell_time(value, column.time));
    } else {
      for (const double value :
           {column.mean, column.sd, box.minimum, box.q25, box.median, box.q75, box.maximum})
        row.push_back(number_text(value, value == column.sd ? 4 : digits_for(column)));
      row.insert(row.end(), {fixed_text(column.skewness, 2), fixed_text(column.kurtosis, 2)});
    }
  }
  for (const PageTable* table : {&numbers, &times, &texts}) page.table(*table);
  if (!numbers.rows.empty()) {
    page.define("SD",
                "standard deviation. A quarter of the values are below the one under 25%, and three quarters "
                "below the one under 75%.");
    page.define("Skew", "positive if the values have a long tail upwards, and negative if downwards.");
    page.define("Kurtosis", "0 for a normal distribution, and large if there are spikes far from the mean.");
  }
  if (found.data_columns > kMostListed)
    page.paragraph(fmt::format("These are the first {} columns. results.json has all {}.", kMostListed,
                               found.data_columns));
}

void add_label_figure(const Exploration& found, const Quantities& quantities, Page& page) {
  if (!found.label) return;
  const ColumnSummary& label = found.columns[*found.label];
  if (!found.class_rows.empty()) {
    page.figure(class_figure(found, quantities.label()));
  } else if (!label.is_text && label.varies()) {
    page.figure(density_figure(label, quantities.label()));
  }
}

void add_box_plots(const Exploration& found, const Quantities& quantities, Page& page) {
  const GroupBoxes& groups = found.boxes;
  if (found.drawn.empty()) return;
  const std::string noun = quantities.listed(groups.noun);
  page.paragraph(fmt::format(
      "A box holds the middle half of the values, and the line in it is the median. Whiskers reach the "
      "values within 1.5 box lengths of it. Dots are the minimum and the maximum, if those lie beyond.{}{}",
      groups.total > groups.names.size()
          ? fmt::format(" {} of the {} are drawn.", groups.names.size(), groups.total)
          : "",
      found.anomalies.empty() ? "" : " An orange box differs markedly from the others."));
  for (std::size_t i = 0; i < found.drawn.size(); ++i) {
    const std::string& name = found.columns[found.drawn[i]].name;
    // The box of a column of 0 and 1 is a line at one of them.
    if (name == groups.noun || found.columns[found.drawn[i]].is_flag()) continue;
    const Quantity quantity = quantity_of(found, quantities, found.drawn[i]);
    Plot plot{{quantity.axis()}, {.title = noun, .categories = groups.names}};
    std::vector<Point> extremes;
    for (std::size_t k = 0; k < groups.names.size(); ++k) {
      const Box& box = groups.boxes[i][k];
      const auto y = static_cast<double>(k);
      const bool is_odd = std::ranges::any_of(found.anomalies, [&](const Anomaly& anomaly) {
        return anomaly.signal == name && found.group_names[anomaly.group] == groups.names[k];
      });
      const Colour colour = series_colour(is_odd ? 1 : 0);
      plot.segment({box.low_whisker, y}, {box.q25, y}, {colour, 1.3});
      plot.segment({box.q75, y}, {box.high_whisker, y}, {colour, 1.3});
      plot.rectangle({box.q25, y - 0.3}, {box.q75, y + 0.3}, {colour, 1, 0.4});
      plot.segment({box.median, y - 0.3}, {box.median, y + 0.3}, {colour, 2.2});
      if (box.minimum < box.low_whisker) extremes.push_back({box.minimum, y});
      if (box.maximum > box.high_whisker) extremes.push_back({box.maximum, y});
    }
    plot.dots(extremes, {kGrey, 4});
    page.figure({"box-" + name, noun.empty() ? quantity.name : quantity.name + " by " + noun, "",
                 picture(plot, kThird)});
  }
}

}  // namespace wearcast::report
