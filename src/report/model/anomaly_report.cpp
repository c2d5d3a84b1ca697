#include <algorithm>
#include <map>

#include "model/model_figures.hpp"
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
                           const Quantities& quantities, bool has_legend) {
  const Quantity place =
      timeline.is_by_time ? quantities.column(timeline.places.name) : Quantity{timeline.places.name};
  chart::Plot plot{
      {.title = timeline.clock == Clock::none ? place.axis() : place.name, .clock = timeline.clock},
      {quantities.feature(range.name).axis()}};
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

Figure score_figure(const AlarmTimeline& timeline, double threshold, const Quantities& quantities) {
  // A far larger score would flatten all others.
  AlarmTimeline::Range scores = timeline.scores;
  for (std::vector<double>* values : {&scores.least, &scores.most}) {
    for (double& value : *values) value = std::min(value, 4 * threshold);
  }
  chart::Plot plot = plot_over_time(timeline, scores, quantities, true);
  plot.y.title = "anomaly score";
  plot.y.includes = {0, 1.1 * threshold};
  plot.guides.push_back({chart::Guide::Kind::horizontal, threshold, "threshold"});
  return {"score", "The anomaly score", "Scores above four times the threshold are drawn at that level.",
          picture(plot, kWhole, 280)};
}

/// Missed faults come first, and otherwise the longest.
PageTable episode_table(std::vector<Episode> episodes, bool are_faults, bool has_labels,
                        const std::string& time_unit, const Quantities& quantities) {
  constexpr std::size_t kMostRows = 30;
  std::ranges::stable_sort(episodes, std::greater(), &Episode::rows);
  if (are_faults) std::ranges::stable_sort(episodes, {}, &Episode::is_matched);
  PageTable table{{"Tool", Quantity{"From", time_unit}.axis(), Quantity{"To", time_unit}.axis(), "Rows",
                   "Highest score", "Signal behind it"},
                  "lllrrl"};
  if (has_labels) {
    // Beside the tool, where a phone shows it without scrolling.
    table.heading.emplace(table.heading.begin() + 1, are_faults ? "First alarm" : "During a labelled fault");
    table.alignment.insert(1, "l");
  }
  for (const Episode& episode : std::span(episodes).first(std::min(kMostRows, episodes.size()))) {
    std::vector<std::string>& row = table.rows.emplace_back(
        std::vector{episode.tool, episode.start, episode.end, count_text(episode.rows), figure(episode.score),
                    quantities.listed(episode.cause)});
    if (are_faults)
      row.insert(row.begin() + 1,
                 episode.is_matched ? "after " + counted(episode.delay_rows, "row") : "missed");
    if (has_labels && !are_faults)
      row.emplace(row.begin() + 1, episode.is_matched ? "yes" : "no: false alarm");
  }
  if (episodes.size() > kMostRows)
    table.rows.push_back({fmt::format("and {} more", episodes.size() - kMostRows)});
  return table;
}

std::int64_t missed_faults(const Alarms& alarms) {
  return std::ranges::count(alarms.faults, false, &Episode::is_matched);
}

std::vector<Card> alarm_cards(const Metrics& metrics) {
  const Alarms& alarms = metrics.alarms;
  std::vector<Card> cards{
      {"Alarm episodes", count_text(std::ssize(alarms.episodes)), "unbroken runs of rows with an alarm"}};
  if (!alarms.has_labels) {
    cards.push_back({"Rows with an alarm", chart::percent_text(metrics["alarm_rate"]),
                     "of " + counted(metrics.rows, "row")});
    return cards;
  }
  cards.insert(cards.begin(),
               {"Faults missed", fmt::format("{} of {}", missed_faults(alarms), alarms.faults.size()),
                "a missed fault has no alarm at all"});
  if (!is_missing(metrics["false_alarm_rate"]))
    cards.push_back(
        {"False alarms", chart::percent_text(metrics["false_alarm_rate"]), "of the healthy rows"});
  cards.push_back({"F1", score_text("f1", metrics["f1"]), "counted row by row"});
  return cards;
}

Answer alarms_answer(const Alarms& alarms) {
  const auto& [healthy, faulty] = alarms.rows;
  if (!alarms.has_labels && alarms.episodes.empty())
    return {"How many alarms are there?",
            fmt::format("There is none in the {}.", counted(healthy[0], "row"))};
  if (!alarms.has_labels) {
    return {"How many alarms are there?",
            fmt::format("It raises an alarm in {} of {}, in {}.", count_text(healthy[1]),
                        counted(healthy[0] + healthy[1], "row"),
                        counted(std::ssize(alarms.episodes), "episode"))};
  }
  return {
      "How many are missed?",
      fmt::format("It misses {} of {} altogether. Row by row, it catches {} of the {} and misses {}. It "
                  "raises a false alarm in {} of the {}.",
                  missed_faults(alarms), counted(std::ssize(alarms.faults), "labelled fault"),
                  count_text(faulty[1]), counted(faulty[0] + faulty[1], "faulty row"), count_text(faulty[0]),
                  count_text(healthy[1]), counted(healthy[0] + healthy[1], "healthy row"))};
}

Answer delay_answer(const Alarms& alarms) {
  std::vector<std::int64_t> delays;
  for (const Episode& fault : alarms.faults) {
    if (fault.is_matched) delays.push_back(fault.delay_rows);
  }
  if (delays.empty()) return {};
  const auto [least, most] = std::ranges::minmax(delays);
  return {"How soon does it react?",
          fmt::format("The first alarm comes {}{} after a fault starts.",
                      least < most ? count_text(least) + " to " : "", counted(most, "row"))};
}

Answer causes_answer(const Alarms& alarms, const Quantities& quantities) {
  std::map<std::string, std::int64_t> rows;
  for (const Episode& episode : alarms.episodes) rows[episode.cause] += episode.rows;
  if (rows.empty()) return {};
  const auto& [cause, count] =
      *std::ranges::max_element(rows, {}, [](const auto& own) { return own.second; });
  return {
      "Which signal is behind them?",
      fmt::format(
          "Most often {}. The episodes in which it has the highest score make up {} of the {} with an alarm.",
          quantities.listed(cause), count_text(count),
          counted(alarms.rows[0][1] + alarms.rows[1][1], "row"))};
}

}  // namespace

Report anomaly_report(const Pipeline& detector, const Metrics& metrics, const RunFacts& run,
                      bool is_of_training) {
  const Alarms& alarms = metrics.alarms;
  const Quantities quantities(run.problem, run.display_names);
  const double threshold = detector.model->details().alarm_threshold;
  const Family& family = *detector.candidate.family;
  Page page(is_of_training ? "train" : "evaluate", "Detecting anomalies", run.problem.formula);
  if (!is_of_training) page.omit_figure_files();
  page.section("The answer");
  page.cards(alarm_cards(metrics));
  if (alarms.has_labels) define_metrics({"f1"}, page);
  std::vector<Note> warnings = warning_notes(run);
  if (is_of_training) {
    warnings.insert(warnings.begin(),
                    {"Warning", "",
                     "These are the healthy rows that the detector learned from, so expect more alarms on "
                     "later rows. To see whether it finds faults, run evaluate on data that has some.",
                     true});
  }
  page.notes(warnings);
  page.answers(
      {alarms_answer(alarms),
       delay_answer(alarms),
       causes_answer(alarms, quantities),
       {"What raises an alarm?",
        fmt::format("An anomaly score above {}. Each signal's departure from what is expected is divided by "
                    "its usual departure in healthy rows. A row's score is the largest of these.",
                    figure(threshold))},
       {"Which detector is it?", fmt::format("{}. It learned from {}.", model_summary_text(family),
                                             counted(detector.training_rows, "healthy row"))}});
  page.notes(caveats(run, detector.warnings));

  page.section("Over time");
  page.paragraph(
      "Shading marks the alarms. Lines reach the lowest and highest value of all rows, so no spike is lost. "
      "The signals that caused the most alarms come first.");
  page.figure(score_figure(alarms.timeline, threshold, quantities));
  for (const AlarmTimeline::Range& signal : alarms.timeline.signals)
    page.figure({"signal-" + signal.name, quantities.listed(signal.name), "",
                 picture(plot_over_time(alarms.timeline, signal, quantities, false), kWhole, 190)});
  const std::string time_unit = quantities.column(run.problem.roles.order).unit;
  if (!alarms.faults.empty()) {
    page.section("Labelled faults");
    page.paragraph(
        "Each unbroken run of rows that the data marks as faulty. Missed faults come first, and then the "
        "longest.");
    page.table(episode_table(alarms.faults, true, true, time_unit, quantities));
  }
  if (!alarms.episodes.empty()) {
    page.section("Alarm episodes");
    page.paragraph("Each unbroken run of rows with an alarm, with the longest first.");
    page.table(episode_table(alarms.episodes, false, alarms.has_labels, time_unit, quantities));
  }
  return page.finish(run.provenance);
}

}  // namespace wearcast
