#include "model/thresholds.hpp"

#include <algorithm>
#include <set>

#include "wearcast/core/message.hpp"
#include "wearcast/explore/guesses.hpp"

namespace wearcast::report {
namespace {

using namespace chart;

/// The class that a user wants to be warned of.
struct DetectedClass {
  std::size_t index = 1;
  /// "failures"
  std::string rows;
};

DetectedClass detected_class(const Problem& problem) {
  const Expression& label = problem.terms.label;
  const std::string& second = problem.class_names()[1];
  const bool second_is_true = second == "1" || same_name(second, "true") || same_name(second, "yes");
  const auto is_life = [](const Expression& side) {
    return side.is_call("remaining") || (side.is_column() && outcome_named(side.name) == Outcome::life);
  };
  const bool is_short = label.is_operation("<") || label.is_operation("<=");
  if ((is_short || label.is_operation(">") || label.is_operation(">=")) && is_life(label.arguments[0]))
    return {is_short == second_is_true ? 1U : 0U, "rows near failure"};
  if (label.is_column() && outcome_named(label.name) == Outcome::failure && second_is_true)
    return {1, "failures"};
  return {1, fmt::format("rows of class {}", second)};
}

/// From the confusion matrix, which is exact even where a large table's curve is in bins.
Detections detections_in_use(const Metrics& metrics, std::size_t detected) {
  const std::size_t other = 1 - detected;
  return {metrics.confusion[detected][detected], metrics.confusion[detected][other],
          metrics.confusion[other][detected]};
}

Figure threshold_figure(const ReportedModel& reported, const DetectedClass& detected,
                        const Detections& in_use) {
  constexpr int kSteps = 200;
  const double threshold = threshold_in_use(reported);
  // At one end every row is an alarm, which would flatten the other lines.
  const double most_drawn = std::max(2 * (in_use.caught + in_use.missed), 1.2 * in_use.false_alarms);
  std::vector<Point> caught;
  std::vector<Point> missed;
  std::vector<Point> false_alarms;
  for (int step = 0; step <= kSteps; ++step) {
    const double x = static_cast<double>(step) / kSteps;
    const Detections own = detections_at(reported.diagnostics.curves[0], x, detected.index);
    caught.push_back({x, own.caught});
    missed.push_back({x, own.missed});
    if (own.false_alarms <= most_drawn) false_alarms.push_back({x, own.false_alarms});
  }
  Plot plot{{"threshold on the predicted probability", Axis::Kind::number, {0, 1}},
            {"rows", Axis::Kind::count, {0}}};
  plot.line(caught, {series_colour(0), 2}, "caught");
  plot.line(missed, {series_colour(1), 2}, "missed");
  plot.line(false_alarms, {kInk, 1.5}, "false alarms");
  plot.dots({{threshold, in_use.caught}}, {series_colour(0), 8});
  plot.dots({{threshold, in_use.missed}}, {series_colour(1), 8});
  plot.dots({{threshold, in_use.false_alarms}}, {kInk, 8});
  plot.guides.push_back({Guide::Kind::vertical, threshold, "in use: " + number_text(threshold, 3)});
  return {"thresholds", capitalized(detected.rows) + " caught and missed, and false alarms",
          fmt::format("From {}.{}", reported.scored_rows(),
                      false_alarms.size() < caught.size()
                          ? " The line of false alarms is cut off where they far outnumber the other counts."
                          : ""),
          picture(plot, kWhole, 320)};
}

PageTable threshold_table(const ReportedModel& reported, const DetectedClass& detected,
                          const Detections& in_use) {
  const double used = threshold_in_use(reported);
  const double by_costs = reported.pipeline.replacement ? reported.pipeline.replacement->threshold : used;
  std::set<double> thresholds{0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95};
  std::erase_if(thresholds, [&](double threshold) { return std::abs(threshold - used) < 1e-9; });
  thresholds.insert({used, by_costs});
  PageTable table{{"Threshold", "Caught", "Missed", "False alarms", "Share caught (recall)",
                   "Alarms that are right (precision)"},
                  "lrrrrr"};
  for (const double threshold : thresholds) {
    if (threshold == used) table.marked = table.rows.size();
    const auto [caught, missed, false_alarms] =
        threshold == used ? in_use : detections_at(reported.diagnostics.curves[0], threshold, detected.index);
    table.rows.push_back({number_text(threshold, 3) + (threshold == used       ? " (in use)"
                                                       : threshold == by_costs ? " (change the tool)"
                                                                               : ""),
                          number_text(caught), number_text(missed), number_text(false_alarms),
                          percent_text(caught / (caught + missed)),
                          percent_text(caught / (caught + false_alarms))});
  }
  return table;
}

/// The weight of the rows that got a wrong class, and of all.
std::pair<double, double> wrong_and_all(const Metrics& metrics) {
  double wrong = 0;
  double all = 0;
  for (std::size_t i = 0; i < metrics.confusion.size(); ++i) {
    for (std::size_t j = 0; j < metrics.confusion.size(); ++j) {
      all += metrics.confusion[i][j];
      wrong += i == j ? 0 : metrics.confusion[i][j];
    }
  }
  return {wrong, all};
}

Answer wrong_classes_answer(const ReportedModel& reported, const Metrics& metrics) {
  const auto [wrong, all] = wrong_and_all(metrics);
  std::string text = fmt::format("Of {} {}, {} get a wrong class ({}).", number_text(all),
                                 reported.kind_of_rows(), number_text(wrong), percent_text(wrong / all));
  const auto worst = std::ranges::min_element(
      metrics.by_class, {}, [](const Scores& own) { return own["support"] > 0 ? own["recall"] : 1; });
  const auto k = static_cast<std::size_t>(worst - metrics.by_class.begin());
  if (wrong > 0) {
    text += fmt::format(
        " Class {} is missed most often: in {} of its {} rows.", reported.problem.class_names()[k],
        number_text((*worst)["support"] - metrics.confusion[k][k]), number_text((*worst)["support"]));
  }
  return {"How often is it wrong?", text};
}

}  // namespace

double threshold_in_use(const ReportedModel& reported) {
  const auto settings = reported.pipeline.candidate.settings<ClassSettings>();
  if (settings.thresholds == "none") return settings.threshold;
  // A threshold for each class amounts to one, which bisection finds.
  double low = 0;
  double high = 1;
  for (int step = 0; step < 60; ++step) {
    const double middle = (low + high) / 2;
    (choose_classes({Buffer<double>(1, middle)}, settings, reported.problem.class_names())[0] == 1 ? high
                                                                                                   : low) =
        middle;
  }
  return low;
}

Detections detections_at(std::span<const CurvePoint> curve, double threshold, std::size_t detected) {
  Detections counts;
  for (const CurvePoint& point : curve) {
    const bool is_alarm = (point.probability > threshold) == (detected == 1);
    (is_alarm ? counts.caught : counts.missed) += detected == 1 ? point.members : point.others;
    if (is_alarm) counts.false_alarms += detected == 1 ? point.others : point.members;
  }
  return counts;
}

Card misses_card(const ReportedModel& reported, const Metrics& metrics) {
  if (metrics.confusion.size() != 2) {
    const auto [wrong, all] = wrong_and_all(metrics);
    return {"Rows with a wrong class", percent_text(wrong / all),
            fmt::format("{} of {}", number_text(wrong), number_text(all))};
  }
  const DetectedClass detected = detected_class(reported.problem);
  const auto [caught, missed, false_alarms] = detections_in_use(metrics, detected.index);
  return {detected.rows + " missed",
          fmt::format("{} of {}", number_text(missed), number_text(caught + missed)),
          fmt::format("with {} false alarm{}", number_text(false_alarms), false_alarms == 1 ? "" : "s")};
}

Answer misses_answer(const ReportedModel& reported, const Metrics& metrics) {
  if (metrics.confusion.size() != 2) return wrong_classes_answer(reported, metrics);
  const DetectedClass detected = detected_class(reported.problem);
  const auto [caught, missed, false_alarms] = detections_in_use(metrics, detected.index);
  return {
      "How many are missed?",
      fmt::format("At the threshold in use, {}, it misses {} of the {} {} among the {} and catches {}. It "
                  "raises a false alarm in {} of the {} other rows.",
                  number_text(threshold_in_use(reported), 3), number_text(missed),
                  number_text(caught + missed), detected.rows, reported.kind_of_rows(), number_text(caught),
                  number_text(false_alarms), number_text(metrics.by_class[1 - detected.index]["support"]))};
}

void add_thresholds(const ReportedModel& reported, const Metrics& metrics, Page& page) {
  if (metrics.confusion.size() != 2) return;
  const DetectedClass detected = detected_class(reported.problem);
  const Detections in_use = detections_in_use(metrics, detected.index);
  page.section("Choosing the threshold");
  page.paragraph(
      message("The model gives each row a probability of class {}, and raises an alarm where that is {} the "
              "threshold. A {} threshold "
              "catches more {}, but raises more false alarms. To use another, give [[threshold P]] when you "
              "train or predict.{}",
              reported.problem.class_names()[1], detected.index == 1 ? "above" : "not above",
              detected.index == 1 ? "lower" : "higher", detected.rows,
              reported.sample.labels.weights ? " Each row counts by its weight." : ""));
  page.figure(threshold_figure(reported, detected, in_use));
  page.table(threshold_table(reported, detected, in_use));
  define_metrics({"recall", "precision"}, page);
}

}  // namespace wearcast::report
