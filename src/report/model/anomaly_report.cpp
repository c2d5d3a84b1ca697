#include <algorithm>

#include "model/model_figures.hpp"
#include "wearcast/chart/plot.hpp"
#include "wearcast/core/format.hpp"
#include "wearcast/core/names.hpp"

namespace wearcast {
namespace {

using namespace report;

/// Shades the stretches that are `marked`, from `low` to `high`.
void shade_stretches(const AlarmTimeline& timeline, std::span<const double> marked, double low, double high,
                     const chart::Colour& colour, std::string name, chart::Plot& plot) {
  const std::vector<double>& starts = timeline.places.least;
  for (std::size_t first = 0, end = 0; first < marked.size(); first = end + 1) {
    for (end = first; end < marked.size() && marked[end] == 1;) ++end;
    if (end == first) continue;
    plot.rectangle({starts[first], low},
                   {end < starts.size() ? starts[end] : timeline.places.most.back(), high}, {colour, 0, 0.3},
                   std::exchange(name, ""));
  }
}

chart::Plot plot_over_time(const AlarmTimeline& timeline, const AlarmTimeline::Range& range,
                           bool has_legend) {
  chart::Plot plot{{.title = timeline.places.name, .clock = timeline.clock}, {range.name}};
  const double low = std::ranges::min(range.least);
  const double most = std::ranges::max(range.most);
  const double high = most > low ? most : low + 1;
  shade_stretches(timeline, timeline.alarms, low, high, chart::series_colour(1), has_legend ? "alarm" : "",
                  plot);
  shade_stretches(timeline, timeline.faults, low, low + (high - low) / 12, chart::kInk,
                  has_legend ? "labelled fault" : "", plot);
  // Up and down through each stretch, which draws its whole range.
  std::vector<chart::Point> points;
  for (std::size_t i = 0; i < range.least.size(); ++i) {
    points.push_back({timeline.places.least[i], range.least[i]});
    points.push_back({timeline.places.most[i], range.most[i]});
  }
  plot.line(points, {chart::series_colour(0), 1});
  return plot;
}

Figure score_figure(const AlarmTimeline& timeline, double threshold) {
  // A far larger score would flatten all others.
  AlarmTimeline::Range scores = timeline.scores;
  for (std::vector<double>* values : {&scores.least, &scores.most}) {
    for (double& value : *values) value = std::min(value, 4 * threshold);
  }
  chart::Plot plot = plot_over_time(timeline, scores, true);
  plot.y.includes = {0, 1.1 * threshold};
  plot.guides.push_back({chart::Guide::Kind::horizontal, threshold, "threshold"});
  return {"score", "The score over time", "Scores above four times the threshold are drawn at that level.",
          draw(plot, kWhole, 280)};
}

/// The longest come first.
PageTable episode_table(std::vector<Episode> episodes, bool are_faults, bool has_labels) {
  constexpr std::size_t kMostRows = 30;
  std::ranges::stable_sort(episodes, std::greater(), &Episode::rows);
  PageTable table{{"Tool", "From", "To", "Rows", "Highest score", "Its signal"}, "lllrrl"};
  if (has_labels) {
    table.heading.emplace_back(are_faults ? "First alarm" : "In a labelled fault");
    table.alignment += 'l';
  }
  for (const Episode& episode : std::span(episodes).first(std::min(kMostRows, episodes.size()))) {
    std::vector<std::string>& row = table.rows.emplace_back(
        std::vector{episode.tool, episode.start, episode.end, std::to_string(episode.rows),
                    figure(episode.score), episode.cause});
    if (are_faults)
      row.push_back(episode.is_matched ? "after " + counted(episode.delay_rows, "row") : "missed");
    if (has_labels && !are_faults) row.emplace_back(episode.is_matched ? "yes" : "no");
  }
  if (episodes.size() > kMostRows)
    table.rows.push_back({fmt::format("and {} more", episodes.size() - kMostRows)});
  return table;
}

std::vector<Card> alarm_cards(const Pipeline& detector, const Metrics& metrics) {
  const Alarms& alarms = metrics.alarms;
  const auto percent = [&](const char* name) { return fmt::format("{:.1f}%", 100 * metrics[name]); };
  std::vector<Card> cards{{"Detector", detector.candidate.family->name,
                           "fitted on " + counted(detector.training_rows, "healthy row")},
                          {"Episodes", std::to_string(alarms.episodes.size()), "runs of rows with an alarm"}};
  if (!alarms.has_labels) {
    cards.push_back({"Rows with an alarm", percent("alarm_rate"), "of " + counted(metrics.rows, "row")});
    return cards;
  }
  cards.push_back({"Faults found",
                   fmt::format("{} of {}", std::ranges::count(alarms.faults, true, &Episode::is_matched),
                               alarms.faults.size()),
                   "with at least one alarm"});
  if (!is_missing(metrics["false_alarm_rate"]))
    cards.push_back({"False alarms", percent("false_alarm_rate"), "of the healthy rows"});
  cards.push_back(
      {"F1", score_text("f1", metrics["f1"]), "the harmonic mean of precision and recall, by row"});
  return cards;
}

}  // namespace

Report anomaly_report(const Pipeline& detector, const Metrics& metrics, const RunFacts& run,
                      bool is_of_training) {
  const Alarms& alarms = metrics.alarms;
  Page page(is_of_training ? "train" : "evaluate", "Detecting anomalies", run.problem.formula);
  if (!is_of_training) page.omit_figure_files();
  page.section("The answer");
  page.cards(alarm_cards(detector, metrics));
  const double threshold = detector.model->details().alarm_threshold;
  page.paragraph(
      fmt::format(
          "A row's score is the largest error of any signal, in units of that signal's healthy errors. "
          "A score above {} raises an alarm.{}",
          figure(threshold),
          is_of_training ? " These are the healthy rows that the detector and its threshold are from, so "
                           "expect more alarms on later ones."
                         : ""),
      true);
  page.notes(caveats(run, detector.warnings));

  page.section("Over time");
  page.figure(score_figure(alarms.timeline, threshold));
  for (const AlarmTimeline::Range& signal : alarms.timeline.signals)
    page.figure({"signal-" + signal.name, signal.name, "",
                 draw(plot_over_time(alarms.timeline, signal, false), kWhole, 170)});
  if (!alarms.episodes.empty()) {
    page.section("Episodes");
    page.table(episode_table(alarms.episodes, false, alarms.has_labels));
  }
  if (!alarms.faults.empty()) {
    page.section("Labelled faults");
    page.table(episode_table(alarms.faults, true, true));
  }
  return page.finish(run.provenance);
}

}  // namespace wearcast
