#include "wearcast/core/format.hpp"

#include <algorithm>
#include <cmath>

#include "explore/data_figures.hpp"
#include "model/model_figures.hpp"
#include "wearcast/core/names.hpp"

namespace wearcast::report {
namespace {

using namespace chart;

Pen scatter_pen(std::size_t points) {
  return points < 100 ? Pen{series_colour(0), 7, 0.8} : Pen{series_colour(0), 4, 0.3};
}

/// The mean of y in bands of x that hold equally many points.
std::vector<Point> trend_of(std::vector<Point> points) {
  std::ranges::stable_sort(points, {}, &Point::x);
  const std::size_t bands = std::min<std::size_t>(points.size() / 40, 15);
  std::vector<Point> trend;
  for (std::size_t band = 1, first = 0; bands > 2 && first < points.size(); ++band) {
    const double last = points[std::max(first, points.size() * std::min(band, bands) / bands - 1)].x;
    Point& mean = trend.emplace_back();
    for (double count = 1; first < points.size() && points[first].x <= last; ++first, ++count)
      mean = {mean.x + (points[first].x - mean.x) / count, mean.y + (points[first].y - mean.y) / count};
  }
  return trend;
}

/// `pairs` are labels and predictions.
Plot errors_along(const ReportedModel& reported, std::vector<Point> pairs) {
  for (Point& pair : pairs) pair.y = std::abs(pair.y - pair.x);
  Plot plot{{"actual " + reported.label()}, {.title = "mean absolute error", .includes = {0}}};
  if (const std::vector<Point> trend = trend_of(pairs); trend.size() > 1) {
    plot.line(trend, {series_colour(0), 2});
    plot.dots(trend, {series_colour(0), 6});
  }
  return plot;
}

Histogram histogram_of(std::span<const Point> points) {
  const auto [least, most] = std::ranges::minmax(points, {}, &Point::y);
  const double bins = std::clamp(std::round(std::sqrt(static_cast<double>(points.size()))), 4.0, 40.0);
  const double width = most.y > least.y ? (most.y - least.y) / bins : std::max(1.0, std::abs(least.y)) / bins;
  Histogram histogram{.counts = std::vector<std::int64_t>(static_cast<std::size_t>(bins))};
  for (int edge = 0; edge <= bins; ++edge) histogram.edges.push_back(least.y + edge * width);
  for (const Point& point : points)
    ++histogram.counts[static_cast<std::size_t>(std::min(bins - 1, (point.y - least.y) / width))];
  return histogram;
}

void add_predictions(const ReportedModel& reported, Page& page) {
  const Labels& labels = reported.sample.labels;
  const RowMask rows = both(reported.rows(), labels.failed);
  std::vector<Point> pairs;
  std::vector<Point> residuals;
  const auto add = [&](double label, double prediction) {
    pairs.push_back({label, prediction});
    residuals.push_back({prediction, label - prediction});
  };
  for (std::size_t row = 0; row < rows.size(); ++row) {
    if (rows[row] != 0) add(labels.values[row], reported.diagnostics.predictions[row]);
  }
  if (pairs.empty()) return;
  const std::string sample = fmt::format(
      "{} of {}{}", reported.is_held_out ? "Out-of-fold predictions" : "Predictions",
      std::ranges::count(reported.sample.sampled, 1) < reported.pipeline.training_rows ? "an even sample of "
                                                                                       : "",
      counted(std::ssize(pairs), reported.is_held_out ? "row" : "training row"));
  Plot spread{{"actual less predicted " + reported.label()}, {"rows", Axis::Kind::count, {0}}};
  add_histogram(histogram_of(residuals), 1, spread);
  spread.guides.push_back({Guide::Kind::vertical, 0});
  const std::vector<Point> trend = trend_of(residuals);
  const std::size_t sampled = pairs.size();
  const Plot along = errors_along(reported, pairs);
  const auto [lowest, highest] = std::ranges::minmax(residuals, {}, &Point::y);
  for (const auto& [label, prediction] : reported.diagnostics.extremes) {
    if (label - prediction < lowest.y || label - prediction > highest.y) add(label, prediction);
  }

  Plot against{{"actual " + reported.label()}, {"predicted " + reported.label()}};
  for (const Point& pair : pairs) against.x.includes.push_back(pair.y), against.y.includes.push_back(pair.x);
  Plot scatter{{"predicted " + reported.label()}, {"actual less predicted"}};
  for (const auto& [plot, points] : {std::pair(&against, &pairs), std::pair(&scatter, &residuals)}) {
    plot->dots({points->data(), points->data() + sampled}, scatter_pen(sampled));
    plot->dots({points->data() + sampled, points->data() + points->size()}, {kInk, 4.5},
               pairs.size() > sampled ? "larger errors outside the sample" : "");
  }
  against.guides.push_back({Guide::Kind::diagonal, 0, "no error"});
  scatter.guides.push_back({Guide::Kind::horizontal, 0});
  if (!trend.empty()) scatter.line(trend, {series_colour(1), 2.2}, "mean");
  page.figure(
      {"predicted-against-actual", "Predicted against actual", sample + '.', draw(against, kHalf, 420)});
  page.figure({"residuals", "Residuals",
               "Below 0, the model predicts too much. A mean that leaves 0 shows a bias.",
               draw(scatter, kHalf, 420)});
  page.figure(
      {"residual-histogram", "Distribution of the residuals", sample + '.', draw(spread, kHalf, 280)});
  if (!along.marks.empty()) {
    page.figure({"error-by-label", "Where the errors are", "In bands that hold equally many of those rows.",
                 draw(along, kHalf, 280)});
  }
}

}  // namespace

void add_prediction_sections(const ReportedModel& reported, const Metrics& metrics, std::string title,
                             Page& page) {
  page.section(std::move(title));
  if (reported.pipeline.problem.class_count() > 0) {
    add_class_figures(reported, metrics, page);
  } else {
    add_predictions(reported, page);
  }
  page.section("By tool");
  add_tool_errors(reported, page);
  page.section("Over time");
  add_lives(reported, page);
}

}  // namespace wearcast::report
