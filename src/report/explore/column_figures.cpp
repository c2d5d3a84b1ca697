#include "wearcast/core/format.hpp"

#include <algorithm>
#include <cmath>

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

/// The digits to show: four, or more if those would make the quartiles look alike.
int digits_for(const ColumnSummary& column) {
  int digits = 4;
  double ratio = column.sd > 0 ? std::abs(column.mean) / column.sd : 0;
  for (; ratio > 100 && digits < 8; ++digits) ratio /= 10;
  return digits;
}

/// The histogram, smoothed by a normal kernel that is a bin wide and is mirrored at the ends.
std::vector<Point> density_of(const Histogram& histogram, double factor) {
  const auto bins = static_cast<double>(histogram.counts.size());
  const auto kernel = [](double away) { return portable_exp(-away * away / 2) * 0.3989422804; };
  std::vector<Point> curve;
  for (std::size_t step = 0; step <= 4 * histogram.counts.size(); ++step) {
    const double place = static_cast<double>(step) / 4;
    double height = 0;
    for (std::size_t bin = 0; bin < histogram.counts.size(); ++bin) {
      const double centre = static_cast<double>(bin) + 0.5;
      height += static_cast<double>(histogram.counts[bin]) *
                (kernel(place - centre) + kernel(place + centre) + kernel(2 * bins - place - centre));
    }
    curve.push_back(
        {std::lerp(histogram.edges.front(), histogram.edges.back(), place / bins), height * factor});
  }
  return curve;
}

Figure density_figure(const ColumnSummary& label) {
  const Histogram& histogram = label.histogram;
  const double factor = 1 / static_cast<double>(label.count) / (histogram.edges[1] - histogram.edges[0]);
  Plot plot{{label.name}, {.title = "density", .includes = {0}}};
  add_histogram(histogram, factor, plot);
  plot.marks.front().pen.opacity = 0.35;
  plot.line(density_of(histogram, factor), {series_colour(0), 2}, "smoothed");
  plot.guides.push_back({Guide::Kind::vertical, label.box.median, "median " + number_text(label.box.median)});
  return {"label-density", "Density of " + label.name, fmt::format("Of all {}.", counted(label.count, "row")),
          draw(plot, kHalf, 320)};
}

Figure class_figure(const Exploration& found) {
  std::vector<std::pair<std::string, std::int64_t>> classes;
  classes.reserve(found.class_rows.size());
  for (std::size_t k = 0; k < found.class_rows.size(); ++k)
    classes.emplace_back(found.problem.class_names()[k], found.class_rows[k]);
  if (classes.size() > kMostBars)
    std::ranges::stable_sort(classes, std::greater(), [](const auto& own) { return own.second; });
  Plot plot{{"rows", Axis::Kind::count}, {"class"}};
  for (const auto& [name, rows] : std::span(classes).first(std::min(classes.size(), kMostBars)))
    plot.bar(name, static_cast<double>(rows), series_colour(0), count_text(rows));
  return {"label-classes", "Classes of " + found.problem.terms.label.title(),
          classes.size() > kMostBars ? fmt::format("The commonest {} of {}.", kMostBars, classes.size()) : "",
          draw(plot, kHalf)};
}

void add_label_correlations(const Exploration& found, Page& page) {
  std::vector<std::size_t> signals = found.signals;
  std::erase_if(signals, [&](std::size_t j) { return is_missing(found.with_label[j]); });
  if (signals.empty()) return;
  std::ranges::stable_sort(signals, std::greater(),
                           [&](std::size_t j) { return std::abs(found.with_label[j]); });
  Plot plot{{.title = "correlation with " + found.columns[found.label.value()].name, .includes = {-1, 1}}};
  for (const std::size_t j : std::span(signals).first(std::min(signals.size(), kMostBars))) {
    const double r = found.with_label[j];
    plot.bar(found.columns[j].name, r, series_colour(r < 0 ? 0 : 1), fixed_text(r, 2));
  }
  page.figure({"label-correlations", "What goes with the label",
               signals.size() > kMostBars ? fmt::format("Pearson's r, for the strongest {} of {} signals.",
                                                        kMostBars, signals.size())
                                          : "Pearson's r, which sees straight-line relations alone.",
               draw(plot, kHalf)});
}

}  // namespace

void add_histogram(const Histogram& histogram, double factor, Plot& plot) {
  const double lowest = static_cast<double>(std::ranges::max(histogram.counts)) / 100;
  for (std::size_t bin = 0; bin < histogram.counts.size(); ++bin) {
    if (histogram.counts[bin] == 0) continue;
    const double height = std::max(static_cast<double>(histogram.counts[bin]), lowest) * factor;
    plot.rectangle({histogram.edges[bin], 0}, {histogram.edges[bin + 1], height}, {series_colour(0), 1, 0.7});
  }
}

void add_column_tables(const Exploration& found, Page& page) {
  PageTable numbers{{"Column", "Role", "Count", "Gaps", "Mean", "SD", "Min", "25%", "Median", "75%", "Max",
                     "Skew", "Kurtosis"},
                    "llrrrrrrrrrrr"};
  PageTable times{{"Time column", "Role", "Count", "Gaps", "First", "Median", "Last"}, "llrrlll"};
  PageTable texts{{"Text column", "Role", "Count", "Gaps", "Levels", "The commonest, with their rows"},
                  "llrrrw"};
  for (std::size_t j = 0; j < std::min(found.data_columns, kMostListed); ++j) {
    const ColumnSummary& column = found.columns[j];
    const Box& box = column.box;
    std::vector<std::string>& row = (column.is_text ? texts
                                     : column.time  ? times
                                                    : numbers)
                                        .rows.emplace_back();
    row = {column.name, role_of(found, j), count_text(column.count), count_text(column.missing)};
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
  if (found.data_columns > kMostListed)
    page.paragraph(fmt::format("These are the first {} columns. results.json has all {}.", kMostListed,
                               found.data_columns));
}

void add_label_figures(const Exploration& found, Page& page) {
  if (!found.label) return;
  const ColumnSummary& label = found.columns[*found.label];
  if (!found.class_rows.empty()) {
    page.figure(class_figure(found));
  } else if (!label.is_text && label.varies()) {
    page.figure(density_figure(label));
  }
  add_label_correlations(found, page);
}

void add_box_plots(const Exploration& found, Page& page) {
  const GroupBoxes& groups = found.boxes;
  if (found.drawn.empty()) return;
  page.paragraph(
      fmt::format("Boxes span the quartiles, and whiskers the values within 1.5 times that range. Dots are "
                  "the minimum and the maximum.{}{}",
                  groups.total > groups.names.size()
                      ? fmt::format(" {} of the {} are drawn.", groups.names.size(), groups.total)
                      : "",
                  found.anomalies.empty() ? "" : " Those unlike the others are vermilion."));
  for (std::size_t i = 0; i < found.drawn.size(); ++i) {
    const std::string& name = found.columns[found.drawn[i]].name;
    if (name == groups.noun) continue;
    Plot plot{{name}, {.title = groups.noun, .categories = groups.names}};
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
    page.figure(
        {"box-" + name, groups.noun.empty() ? name : name + " by " + groups.noun, "", draw(plot, kThird)});
  }
}

}  // namespace wearcast::report
