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
  if (points < 100) return {series_colour(0), 7, 0.8};
  return points < 600 ? Pen{series_colour(0), 5, 0.6} : Pen{series_colour(0), 4, 0.3};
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
  Plot plot{{reported.label().axis("actual ")},
            {.title = Quantity{"mean absolute error", reported.label().unit}.axis(), .includes = {0}}};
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

/// Says which rows the figures show and, for a sample, how its RMSE compares with the tables'.
std::string drawn_rows_text(const ReportedModel& reported, const Metrics& metrics, const RowMask& rows) {
  const std::int64_t drawn = std::ranges::count(rows, 1);
  if (drawn >= metrics.rows)
    return fmt::format("These figures show all {} {}.", count_text(drawn), reported.kind_of_rows());
  const Labels& labels = reported.sample.labels;
  double squares = 0;
  double weight = 0;
  for (const std::size_t row : rows_in(rows)) {
    const double error = reported.diagnostics.predictions[row] - labels.values[row];
    squares += labels.weight(row) * error * error;
    weight += labels.weight(row);
  }
  return fmt::format(
      "These figures show a sample of {} of the {} {}. The sample's RMSE is {}, against {} in the table "
      "above.",
      count_text(drawn), count_text(metrics.rows), reported.kind_of_rows(),
      score_text("rmse", std::sqrt(squares / weight), reported.quantities),
      score_text("rmse", metrics["rmse"], reported.quantities));
}

void add_predictions(const ReportedModel& reported, const Metrics& metrics, Page& page) {
  const Labels& labels = reported.sample.labels;
  const RowMask rows = both(reported.rows(), labels.failed);
  std::vector<Point> pairs;
  std::vector<Point> residuals;
  const auto add = [&](double label, double prediction) {
    pairs.push_back({label, prediction});
    residuals.push_back({prediction, prediction - label});
  };
  for (std::size_t row = 0; row < rows.size(); ++row) {
    if (rows[row] != 0) add(labels.values[row], reported.diagnostics.predictions[row]);
  }
  if (pairs.empty()) return;
  page.paragraph(
      fmt::format("{} An error is always the predicted minus the actual value, so a positive error means "
                  "that the prediction is too high.",
                  drawn_rows_text(reported, metrics, rows)));
  const std::string sample = std::ssize(pairs) < metrics.rows
                                 ? fmt::format(" From a sample of {}.", counted(std::ssize(pairs), "row"))
                                 : "";
  const Quantity& label_axis = reported.label();
  const std::string error_axis = Quantity{"error: predicted − actual", label_axis.unit}.axis();
  Plot spread{{error_axis}, {"share of the rows", Axis::Kind::share, {0}}};
  add_histogram(histogram_of(residuals), 1 / static_cast<double>(pairs.size()), spread);
  spread.guides.push_back({Guide::Kind::vertical, 0});
  const std::vector<Point> trend = trend_of(residuals);
  const std::size_t sampled = pairs.size();
  const Plot along = errors_along(reported, pairs);
  const auto [lowest, highest] = std::ranges::minmax(residuals, {}, &Point::y);
  for (const auto& [label, prediction] : reported.diagnostics.extremes) {
    if (prediction - label < lowest.y || prediction - label > highest.y) add(label, prediction);
  }

  Plot against{{label_axis.axis("actual ")}, {label_axis.axis("predicted ")}};
  for (const Point& pair : pairs) against.x.includes.push_back(pair.y), against.y.includes.push_back(pair.x);
  Plot scatter{{label_axis.axis("predicted ")}, {error_axis}};
  for (const auto& [plot, points] : {std::pair(&against, &pairs), std::pair(&scatter, &residuals)}) {
    plot->dots({points->data(), points->data() + sampled}, scatter_pen(sampled));
    plot->dots({points->data() + sampled, points->data() + points->size()}, {kInk, 4.5},
               pairs.size() > sampled ? "extremes outside the sample" : "");
  }
  against.guides.push_back({Guide::Kind::diagonal, 0, "no error"});
  scatter.guides.push_back({Guide::Kind::horizontal, 0});
  if (!trend.empty()) scatter.line(trend, {series_colour(1), 2.2}, "mean error");
  page.figure({"predicted-against-actual", "Predicted against actual",
               "Above the dashed line, the prediction is too high." + sample, picture(against, kHalf, 420)});
  page.figure(
      {"residuals", "Errors against the prediction",
       fmt::format("Above 0, the prediction is too high.{}{}",
                   trend.empty() ? "" : " Where the mean error is far from 0, the model is biased.", sample),
       picture(scatter, kHalf, 420)});
  page.figure({"residual-histogram", "Distribution of the errors",
               "Right of 0, the prediction is too high." + sample, picture(spread, kHalf, 280)});
  if (!along.marks.empty()) {
    page.figure({"error-by-label", "Where the errors are large",
                 "Each dot is the mean of a group of rows with similar actual values." + sample,
                 picture(along, kHalf, 280)});
  }
}

}  // namespace

void add_prediction_sections(const ReportedModel& reported, const Metrics& metrics, Page& page) {
  page.section(reported.is_validated() ? "The best model's predictions" : "Predictions");
  if (reported.pipeline.problem.class_count() > 0) {
    add_class_figures(reported, metrics, page);
  } else {
    add_predictions(reported, metrics, page);
  }
  page.section("By tool");
  add_tool_errors(reported, page);
  page.section("Over time");
  add_lives(reported, page);
}

}  // namespace wearcast::report
