#include "wearcast/core/format.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "model/class_curves.hpp"
#include "model/model_figures.hpp"
#include "wearcast/chart/diagrams.hpp"

namespace wearcast::report {
namespace {

using namespace chart;

constexpr std::size_t kMostConfused = 30;

Axis share_axis(std::string title) { return {std::move(title), Axis::Kind::number, {0, 1}}; }

/// The `most` commonest classes, in the order of their numbers.
std::vector<std::size_t> commonest(const Metrics& metrics, std::size_t most) {
  std::vector<std::size_t> classes(metrics.by_class.size());
  std::iota(classes.begin(), classes.end(), std::size_t{0});
  std::ranges::stable_sort(classes, std::greater(),
                           [&](std::size_t k) { return metrics.by_class[k]["support"]; });
  classes.resize(std::min(classes.size(), most));
  std::ranges::sort(classes);
  return classes;
}

Figure confusion_figure(std::span<const std::string> names, const Metrics& metrics) {
  const std::vector<std::size_t> classes = commonest(metrics, kMostConfused);
  HeatMap map{.is_signed = false,
              .row_title = "actual class",
              .column_title = "predicted class",
              .scale_title = "share of the actual class"};
  for (const std::size_t i : classes) {
    map.rows.push_back(names[i]);
    map.values.emplace_back();
    map.texts.emplace_back();
    for (const std::size_t j : classes) {
      map.values.back().push_back(metrics.confusion[i][j] / metrics.by_class[i]["support"]);
      map.texts.back().push_back(number_text(metrics.confusion[i][j], 3));
    }
  }
  map.columns = map.rows;
  return {
      "confusion-matrix",
      "Confusion matrix",
      classes.size() < names.size()
          ? fmt::format(
                "The {} most common classes. Cells on the diagonal count the rows that got the right class.",
                classes.size())
          : "Each cell counts rows, by their weights if they have any. Those on the diagonal got the right "
            "class.",
      {draw(map, classes.size() > 5 ? kWhole : kHalf)}};
}

}  // namespace

void add_class_figures(const ReportedModel& reported, const Metrics& metrics, Page& page) {
  if (metrics.by_class.empty()) return;
  const std::span<const std::string> names = reported.pipeline.problem.class_names();
  const bool is_binary = names.size() == 2;
  Plot roc{share_axis("share of other rows with a false alarm"),
           share_axis("share of the class caught (recall)")};
  Plot precision{share_axis("share of the class caught (recall)"),
                 share_axis("share of alarms that are right (precision)")};
  Plot calibration{share_axis("predicted probability"), share_axis("actual share of the class")};
  std::size_t drawn = 0;
  for (const std::size_t k : is_binary ? std::vector<std::size_t>{1} : commonest(metrics, kColourCount)) {
    const ClassCurves curves = class_curves(reported.diagnostics.curves[is_binary ? 0 : k]);
    const Pen pen{series_colour(drawn++), 2};
    const auto name = [&](const char* area) {
      return fmt::format("class {}, area {}", shortened(names[k], 160),
                         fixed_text(metrics.by_class[k][area], 3));
    };
    roc.line(curves.roc, pen, name("roc_auc"));
    precision.line(curves.precision, pen, name("pr_auc"));
    calibration.line(curves.calibration, pen, "class " + names[k]);
    calibration.dots(curves.calibration, {pen.colour, 6});
    if (is_binary && !curves.precision.empty())
      precision.guides.push_back({Guide::Kind::horizontal, curves.precision.back().y, "chance"});
  }
  roc.guides.push_back({Guide::Kind::diagonal, 0, "chance"});
  calibration.guides.push_back({Guide::Kind::diagonal, 0, "ideal"});
  page.paragraph(fmt::format("These figures are from {}.{}", reported.scored_rows(),
                             is_binary ? ""
                             : drawn < names.size()
                                 ? " The curves are for the most common classes, each against all others."
                                 : " Each curve is for one class against all others."));
  page.figure({"roc-curve", "ROC curve",
               "The receiver operating characteristic: each point is one threshold. The nearer the curve is "
               "to the top left corner, the better.",
               picture(roc, kHalf, 400)});
  page.figure({"precision-recall-curve", "Precision-recall curve",
               "Each point is one threshold. The nearer the curve is to the top right corner, the better. "
               "For a rare class, trust this curve more than the ROC curve.",
               picture(precision, kHalf, 400)});
  page.figure({"calibration", "Calibration",
               "Rows are grouped by their predicted probability, in steps of 0.1. On the dashed line, a "
               "probability of 0.3 comes true in 30% of the rows.",
               picture(calibration, kHalf, 290)});
  page.figure(confusion_figure(names, metrics));

  PageTable table{{"Class", "Rows", "Missed", "Precision", "Recall", "F1", "ROC AUC", "PR AUC"}, "lrrrrrrr"};
  for (std::size_t k = 0; k < names.size(); ++k) {
    std::vector<std::string>& row = table.rows.emplace_back(
        std::vector{names[k], number_text(metrics.by_class[k]["support"]),
                    number_text(metrics.by_class[k]["support"] - metrics.confusion[k][k])});
    for (const char* score : {"precision", "recall", "f1", "roc_auc", "pr_auc"})
      row.push_back(score_text(score, metrics.by_class[k][score]));
  }
  page.table(table);
  define_metrics({"precision", "recall", "f1", "roc_auc", "pr_auc"}, page);
}

}  // namespace wearcast::report
