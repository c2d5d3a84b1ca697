#include <algorithm>
#include <cmath>

#include "model/thresholds.hpp"
#include "wearcast/core/message.hpp"
#include "wearcast/dataset/lives.hpp"
#include "wearcast/selection/final_fit.hpp"

namespace wearcast::report {
namespace {

using namespace chart;

/// The model's own interval or, for cross-validated predictions, one of 90% from their errors.
std::optional<Interval> interval_for(const ReportedModel& reported) {
  if (reported.pipeline.interval || !reported.is_validated() || reported.has_classes())
    return reported.pipeline.interval;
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

/// The tool's rows in the sample and among those of the worst tools, in the order of time.
std::vector<TracedRow> rows_of_tool(const ReportedModel& reported, std::size_t tool) {
  const ReportSample& sample = reported.sample;
  const auto code = static_cast<double>(tool);
  std::vector<TracedRow> rows;
  std::ranges::copy_if(reported.diagnostics.worst_tool_rows, std::back_inserter(rows),
                       [&](const TracedRow& row) { return row.tool == code; });
  // In training, a filter along the tool runs over the sample alone, so the two would not make one curve.
  const bool takes_sample =
      !reported.has_classes() && (rows.empty() || reported.scored_on != ScoredOn::training_rows);
  const RowStages stages{ages_of(reported.problem, sample.table)};
  for (std::size_t row = 0; takes_sample && row < sample.parts.size(); ++row) {
    if (sample.labels.tools.values[row] != code) continue;
    rows.push_back({code, sample.times.values[row], stages[row].age, sample.labels.values[row],
                    static_cast<double>(sample.labels.failed[row]), reported.diagnostics.predictions[row]});
  }
  std::erase_if(rows, [](const TracedRow& row) { return is_missing(row.time); });
  std::ranges::stable_sort(rows, {}, &TracedRow::time);
  return rows;
}

Axis axis_of_times(const ReportedModel& reported) {
  const Column& times = reported.sample.times;
  const Quantity time =
      times.name.empty() ? Quantity{"row of the input"} : reported.quantities.column(times.name);
  return {.title = times.time ? time.name : time.axis(), .clock = times.time.clock};
}

/// For two classes.
Plot probability_plot(const ReportedModel& reported, std::span<const TracedRow> rows) {
  std::vector<Point> predicted;
  std::vector<Point> actual;
  for (const TracedRow& row : rows) {
    predicted.push_back({row.time, row.prediction});
    if (row.failed != 0) actual.push_back({row.time, row.label});
  }
  Plot plot{axis_of_times(reported),
            {.title = "probability of class " + reported.problem.class_names()[1], .includes = {0, 1}}};
  plot.line(predicted, {series_colour(0), 1.5}, "predicted");
  plot.dots(actual, {series_colour(1), 4}, "actual (0 or 1)");
  plot.guides.push_back({Guide::Kind::horizontal, threshold_in_use(reported), "threshold"});
  return plot;
}

Plot life_plot(const ReportedModel& reported, std::span<const TracedRow> rows,
               const std::optional<Interval>& interval) {
  std::vector<Point> known;
  std::vector<Point> censored;
  std::vector<Point> predicted;
  std::vector<Point> lower;
  std::vector<Point> upper;
  for (const TracedRow& row : rows) {
    (row.failed != 0 ? known : censored).push_back({row.time, row.label});
    if (!std::isfinite(row.prediction)) continue;
    predicted.push_back({row.time, row.prediction});
    if (!interval) continue;
    const auto [least, most] = interval->around(row.prediction, {.age = row.age});
    lower.push_back({row.time, least});
    upper.push_back({row.time, most});
  }
  Plot plot{axis_of_times(reported), {reported.label().axis()}};
  if (predicted.empty()) return plot;
  if (interval)
    plot.band(lower, upper, {series_colour(0), 1, 0.18}, percent_text(interval->level) + " interval");
  plot.line(predicted, {series_colour(0), 1.5}, "predicted");
  if (predicted.size() <= 25) plot.dots(predicted, {series_colour(0), 5});
  if (!known.empty()) plot.line(known, {series_colour(1), 2}, "actual");
  if (!censored.empty()) plot.line(censored, {series_colour(1), 2, 1, true}, "at least (did not fail)");
  return plot;
}

/// The worst tools, and then as many of those picked at random as make up the sample's number.
std::vector<std::size_t> tools_to_draw(const ReportedModel& reported, std::span<const ToolSums> ranked) {
  std::vector<std::size_t> tools;
  for (const ToolSums& sums : ranked.first(std::min(ranked.size(), kWorstTools))) {
    if (sums.squares > 0 && rows_of_tool(reported, static_cast<std::size_t>(sums.tool)).size() > 1)
      tools.push_back(static_cast<std::size_t>(sums.tool));
  }
  for (const std::size_t tool : reported.sample.traced) {
    if (tools.size() < 2 * kWorstTools && std::ranges::count(tools, tool) == 0) tools.push_back(tool);
  }
  return tools;
}

void add_life(const ReportedModel& reported, std::size_t tool, std::span<const ToolSums> ranked,
              const std::optional<Interval>& interval, double width, Page& page) {
  const ReportSample& sample = reported.sample;
  const std::vector<TracedRow> rows = rows_of_tool(reported, tool);
  const Plot plot =
      reported.has_classes() ? probability_plot(reported, rows) : life_plot(reported, rows, interval);
  if (plot.marks.empty()) return;
  const std::string& name = sample.labels.tools.levels[tool];
  std::string title = (sample.by_group ? "Tool " : "File ") + name;
  std::string caption;
  if (const auto own = std::ranges::find(ranked, static_cast<std::int64_t>(tool), &ToolSums::tool);
      own != ranked.end()) {
    const auto place = static_cast<std::size_t>(own - ranked.begin());
    if (ranked.size() > 1 && place < std::min(kWorstTools, ranked.size() - 1))
      title += fmt::format(": the {}largest error", std::array{"", "second ", "third "}.at(place));
    caption = capitalized(tool_error_text(reported, *own)) + '.';
  } else if (const auto row = std::ranges::find(sample.labels.tools.values, static_cast<double>(tool));
             row != sample.labels.tools.values.end() &&
             sample.parts[static_cast<std::size_t>(row - sample.labels.tools.values.begin())] ==
                 Split::kTest) {
    title += ", from the test set";
  }
  page.figure({"over-time-" + name, title, caption, picture(plot, width, 270)});
}

}  // namespace

void add_lives(const ReportedModel& reported, Page& page) {
  if (reported.sample.traced.empty() && reported.diagnostics.worst_tool_rows.empty()) return;
  const std::optional<Interval> interval = interval_for(reported);
  const std::vector<ToolSums> ranked = tools_by_error(reported);
  const std::vector<std::size_t> tools = tools_to_draw(reported, ranked);
  if (tools.empty()) return;
  std::string text = reported.is_validated() ? "Each row is predicted by a model that was not trained on it. "
                     : reported.scored_on == ScoredOn::training_rows
                         ? "The model was trained on these rows, so expect larger errors on new tools. "
                         : "";
  if (reported.sample.labels.tools.levels.size() > tools.size()) {
    text += ranked.empty() ? "The tools are picked at random. "
            : reported.sample.traced.empty()
                ? "These are the tools with the largest errors. "
                : "The tools with the largest errors come first, and the others are picked at random. ";
  }
  if (!reported.sample.is_complete || reported.has_classes())
    text +=
        "A tool with many rows is drawn from a sample of them, but the error below its figure is from all "
        "its scored rows. ";
  if (interval) {
    text += fmt::format(
        "The band is a prediction interval, which should hold the actual value in {} of the rows. ",
        percent_text(interval->level));
    text +=
        !reported.pipeline.interval
            ? message(
                  "It comes from the validation errors. To save one with the model, add [[interval 0.9]]. ")
        : reported.scored_on == ScoredOn::given_rows
            ? "It was saved with the model. "
            : "It is saved with the model, and its width was set on all tools, including these. ";
    text += interval->caveat();
  }
  if (!text.empty()) page.paragraph(text);
  for (const std::size_t tool : tools)
    add_life(reported, tool, ranked, interval, tools.size() == 1 ? kWhole : kHalf, page);
}

}  // namespace wearcast::report
