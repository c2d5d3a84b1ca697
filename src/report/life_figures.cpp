#include "wearcast/core/format.hpp"

#include <algorithm>
#include <cmath>

#include "model_figures.hpp"
#include "wearcast/chart/plot.hpp"
#include "wearcast/selection/final_fit.hpp"

namespace wearcast::report {
namespace {

using namespace chart;

/// The model's own or, for held-out predictions, one of 90% from their errors.
std::optional<Interval> interval_for(const Subject& subject) {
  if (subject.pipeline.interval || !subject.is_held_out) return subject.pipeline.interval;
  const ReportSample& probe = subject.probe;
  const RowMask rows = subject.rows();
  const std::vector<std::int64_t> counts =
      count_codes(Communicator::self(), probe.tools.values, rows, probe.tools.levels.size());
  const auto tools = std::ssize(counts) - std::ranges::count(counts, 0);
  if (std::ranges::count(both(rows, probe.labels.failed), 1) == 0) return std::nullopt;
  return fit_interval(Communicator::self(), {subject.pipeline.problem, probe.table, probe.labels},
                      subject.evidence.predictions, rows, subject.pipeline.bounds, 0.9,
                      tools > 1 ? tools : 0);
}

void add_life(const Subject& subject, std::size_t tool, const std::optional<Interval>& interval, Page& page) {
  const ReportSample& probe = subject.probe;
  std::vector<std::size_t> rows;
  for (std::size_t row = 0; row < probe.parts.size(); ++row) {
    if (probe.tools.values[row] == static_cast<double>(tool) && !is_missing(probe.times.values[row]))
      rows.push_back(row);
  }
  std::ranges::stable_sort(rows, {}, [&](std::size_t row) { return probe.times.values[row]; });
  std::vector<Point> known;
  std::vector<Point> censored;
  std::vector<Point> predicted;
  std::vector<Point> lower;
  std::vector<Point> upper;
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
  page.figure(
      {"over-time-" + name,
       fmt::format("{} {}{}", probe.by_group ? "Tool" : "File", name, is_test ? ", of the test set" : ""), "",
       draw(plot, probe.traced.size() == 1 ? kWhole : kHalf, 270)});
}

}  // namespace

void add_lives(const Subject& subject, Page& page) {
  if (subject.probe.traced.empty()) return;
  const std::optional<Interval> interval = interval_for(subject);
  std::string text = subject.is_held_out
                         ? "Each row is predicted by a model that was fitted without it."
                         : "The model was fitted on these rows, so expect larger errors on new tools.";
  if (subject.probe.tools.levels.size() > subject.probe.traced.size())
    text += " Tools are chosen by lot, not by how well they fit.";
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
