#include "wearcast/core/message.hpp"

#include <algorithm>
#include <cmath>

#include "model/model_figures.hpp"
#include "wearcast/chart/plot.hpp"
#include "wearcast/dataset/lives.hpp"
#include "wearcast/selection/final_fit.hpp"

namespace wearcast::report {
namespace {

using namespace chart;

/// The model's own interval or, for held-out predictions, one of 90% from their errors.
std::optional<Interval> interval_for(const ReportedModel& reported) {
  if (reported.pipeline.interval || !reported.is_held_out) return reported.pipeline.interval;
  const ReportSample& sample = reported.sample;
  const RowMask rows = reported.rows();
  const std::vector<std::int64_t> counts =
      count_codes(Communicator::self(), sample.labels.tools.values, rows, sample.labels.tools.levels.size());
  const auto tools = std::ssize(counts) - std::ranges::count(counts, 0);
  if (std::ranges::count(both(rows, sample.labels.failed), 1) == 0) return std::nullopt;
  return fit_interval(Communicator::self(), {reported.pipeline.problem, sample.table, sample.labels},
                      reported.diagnostics.predictions, rows, reported.pipeline.bounds, 0.9,
                      tools > 1 ? tools : 0);
}

void add_life(const ReportedModel& reported, std::size_t tool, const std::optional<Interval>& interval,
              Page& page) {
  const ReportSample& sample = reported.sample;
  std::vector<std::size_t> rows;
  for (std::size_t row = 0; row < sample.parts.size(); ++row) {
    if (sample.labels.tools.values[row] == static_cast<double>(tool) && !is_missing(sample.times.values[row]))
      rows.push_back(row);
  }
  std::ranges::stable_sort(rows, {}, [&](std::size_t row) { return sample.times.values[row]; });
  const RowStages stages{ages_of(reported.pipeline.problem, sample.table)};
  std::vector<Point> known;
  std::vector<Point> censored;
  std::vector<Point> predicted;
  std::vector<Point> lower;
  std::vector<Point> upper;
  for (const std::size_t row : rows) {
    const double time = sample.times.values[row];
    const double prediction = reported.diagnostics.predictions[row];
    (sample.labels.failed[row] != 0 ? known : censored).push_back({time, sample.labels.values[row]});
    if (!std::isfinite(prediction)) continue;
    predicted.push_back({time, prediction});
    if (!interval) continue;
    const auto [least, most] = interval->around(prediction, stages[row]);
    lower.push_back({time, least});
    upper.push_back({time, most});
  }
  if (predicted.empty()) return;
  Plot plot{{.title = sample.times.name.empty() ? "row of the input" : sample.times.name,
             .clock = sample.times.time.clock},
            {reported.label()}};
  if (interval)
    plot.band(lower, upper, {series_colour(0), 1, 0.18}, percent_text(interval->level) + " interval");
  plot.line(predicted, {series_colour(0), 1.5}, "predicted");
  if (predicted.size() <= 25) plot.dots(predicted, {series_colour(0), 5});
  if (!known.empty()) plot.line(known, {series_colour(1), 2}, "true");
  if (!censored.empty()) plot.line(censored, {series_colour(1), 2, 1, true}, "at least");
  const std::string& name = sample.labels.tools.levels[tool];
  const bool is_test =
      std::ranges::all_of(rows, [&](std::size_t row) { return sample.parts[row] == Split::kTest; });
  page.figure(
      {"over-time-" + name,
       fmt::format("{} {}{}", sample.by_group ? "Tool" : "File", name, is_test ? ", of the test set" : ""),
       "", draw(plot, sample.traced.size() == 1 ? kWhole : kHalf, 270)});
}

}  // namespace

void add_lives(const ReportedModel& reported, Page& page) {
  if (reported.sample.traced.empty()) return;
  const std::optional<Interval> interval = interval_for(reported);
  std::string text = reported.is_held_out
                         ? "Each row is predicted by a model that was fitted without it."
                         : "The model was fitted on these rows, so expect larger errors on new tools.";
  if (reported.sample.labels.tools.levels.size() > reported.sample.traced.size())
    text += " Tools are chosen by lot, not by how well they fit.";
  if (interval) {
    text +=
        reported.pipeline.interval
            ? " The band is the saved model's interval, which was calibrated on all tools, these included. "
            : message(
                  " The band comes from the folds' errors. To save one with the model, add [[interval "
                  "0.9]]. ");
    text += interval->caveat();
  }
  page.paragraph(text);
  for (const std::size_t tool : reported.sample.traced) add_life(reported, tool, interval, page);
}

}  // namespace wearcast::report
