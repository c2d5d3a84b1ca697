#include "wearcast/core/format.hpp"

#include <algorithm>
#include <cmath>

#include "report/data_figures.hpp"
#include "report/model_figures.hpp"
#include "wearcast/core/names.hpp"
#include "wearcast/selection/final_fit.hpp"

namespace wearcast::report {
namespace {

using namespace chart;

Pen cloud_pen(std::size_t points) {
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

/// The model's own or, for held-out predictions, one of 90% from their errors.
std::optional<Interval> interval_for(const Subject& subject) {
  if (subject.pipeline.interval || !subject.is_held_out) return subject.pipeline.interval;
  const Probe& probe = subject.probe;
  const RowMask rows = subject.rows();
  const std::vector<std::int64_t> counts =
      count_codes(Communicator::self(), probe.tools.values, rows, probe.tools.levels.size());
  const auto tools = std::ssize(counts) - std::ranges::count(counts, 0);
  if (std::ranges::count(both(rows, probe.labels.failed), 1) == 0) return std::nullopt;
  return fit_interval(Communicator::self(), {subject.pipeline.problem, probe.table, probe.labels},
                      subject.evidence.predictions, rows, 0.9, tools > 1 ? tools : 0);
}

void add_life(const Subject& subject, std::size_t tool, const std::optional<Interval>& interval, Page& page) {
  const Probe& probe = subject.probe;
  std::vector<std::size_t> rows;
  for (std::size_t row = 0; row < probe.parts.size(); ++row) {
    if (probe.tools.values[row] == static_cast<double>(tool) && !is_missing(probe.times.values[row]))
      rows.push_back(row);
  }
  std::ranges::stable_sort(rows, {}, [&](std::size_t row) { return probe.times.values[row]; });
  std::vector<Point> known, censored, predicted, lower, upper;
  for (const std::size_t row : rows) {
    const double time = probe.times.values[row];
    const double prediction = subject.evidence.predictions[row];
    (probe.labels.failed[row] != 0 ? known : censored).push_back({time, probe.labels.values[row]});
    if (!std::isfinite(prediction)) continue;
    predicted.push_back({time, prediction});
    if (!interval) continue;
    lower.push_back({time, interval->around(prediction).first});
    upper.push_back({time, interval->around(prediction).second});
  }
  if (predicted.empty()) return;
  Plot plot{{.title = probe.times.name.empty() ? "row of the input" : probe.times.name,
             .clock = probe.times.time.clock},
            {subject.label()}};
  if (interval)
    plot.band(lower, upper, {series_colour(0), 1, 0.18}, percent_text(interval->level) + " interval");
  plot.line(predicted, {series_colour(0), 1.5}, "predicted");
  if (predicted.size() <= 25) plot.dots(predicted, {series_colour(0), 5});
  if (!known.empty()) plot.line(known, {series_colour(1), 2}, "true");
  if (!censored.empty()) plot.line(censored, {series_colour(1), 2, 1, true}, "at least");
  const std::string& name = probe.tools.levels[tool];
  const bool is_test =
      std::ranges::all_of(rows, [&](std::size_t row) { return probe.parts[row] == Split::kTest; });
  page.figure({"over-time-" + name,
               fmt::format("{} {}{}", subject.pipeline.problem.roles.group.empty() ? "File" : "Tool", name,
                           is_test ? ", of the test set" : ""),
               "", draw(plot, probe.traced.size() == 1 ? kWhole : kHalf, 270)});
}

}  // namespace

void add_predictions(const Subject& subject, Page& page) {
  const Labels& labels = subject.probe.labels;
  const RowMask rows = both(subject.rows(), labels.failed);
  std::vector<Point> pairs;
  std::vector<Point> residuals;
  const auto add = [&](double label, double prediction) {
    pairs.push_back({label, prediction});
    residuals.push_back({prediction, label - prediction});
  };
  for (std::size_t row = 0; row < rows.size(); ++row) {
    if (rows[row] != 0) add(labels.values[row], subject.evidence.predictions[row]);
  }
  if (pairs.empty()) return;
  const std::string sample =
      fmt::format("{} of {}", subject.is_held_out ? "Out-of-fold predictions" : "Predictions",
                  counted(std::ssize(pairs), subject.is_held_out ? "row" : "training row"));
  Plot spread{{"actual less predicted " + subject.label()}, {"rows", Axis::Kind::count, {0}}};
  add_histogram(histogram_of(residuals), 1, spread);
  spread.guides.push_back({Guide::Kind::upright, 0});
  const std::vector<Point> trend = trend_of(residuals);
  const std::size_t sampled = pairs.size();
  for (const Miss& miss : subject.evidence.misses) {
    if (std::ranges::none_of(pairs,
                             [&](Point pair) { return pair.x == miss.label && pair.y == miss.prediction; }))
      add(miss.label, miss.prediction);
  }

  Plot against{{"actual " + subject.label()}, {"predicted " + subject.label()}};
  for (const Point& pair : pairs) against.x.reaches.push_back(pair.y), against.y.reaches.push_back(pair.x);
  Plot scatter{{"predicted " + subject.label()}, {"actual less predicted"}};
  for (const auto& [plot, points] : {std::pair(&against, &pairs), std::pair(&scatter, &residuals)}) {
    plot->dots({points->data(), points->data() + sampled}, cloud_pen(sampled));
    plot->dots({points->data() + sampled, points->data() + points->size()}, {kInk, 4.5},
               pairs.size() > sampled ? "largest errors of all rows" : "");
  }
  against.guides.push_back({Guide::Kind::diagonal, 0, "no error"});
  scatter.guides.push_back({Guide::Kind::level, 0});
  if (!trend.empty()) scatter.line(trend, {series_colour(1), 2.2}, "mean");
  page.figure({"predicted-against-actual", "Predicted against actual",
               sample + ", spread evenly over the data.", draw(against, kHalf, 420)});
  page.figure({"residuals", "Residuals",
               "Below 0, the model predicts too much. A mean that leaves 0 shows a bias.",
               draw(scatter, kHalf, 420)});
  page.figure(
      {"residual-histogram", "Distribution of the residuals", sample + '.', draw(spread, kHalf, 260)});
}

void add_lives(const Subject& subject, Page& page) {
  if (subject.probe.traced.empty()) return;
  const std::optional<Interval> interval = interval_for(subject);
  std::string text =
      subject.is_held_out
          ? "Each row is predicted by a model that was fitted without it."
          : "The model was fitted on these rows, so it does better here than it will on new tools.";
  if (subject.probe.tools.levels.size() > subject.probe.traced.size())
    text += " The tools are drawn by lot, not by how well they fit.";
  if (interval) {
    text +=
        subject.pipeline.interval
            ? " The band is the saved model's interval, which was calibrated on all tools, these included. "
            : " The band comes from the folds' errors. To save one with the model, add --interval 0.9. ";
    text += interval->caveat();
  }
  page.paragraph(text);
  for (const std::size_t tool : subject.probe.traced) add_life(subject, tool, interval, page);
}

}  // namespace wearcast::report
