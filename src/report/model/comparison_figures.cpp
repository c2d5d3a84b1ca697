#include "wearcast/core/format.hpp"

#include <algorithm>

#include "model/study_answer.hpp"
#include "wearcast/selection/comparison.hpp"

namespace wearcast::report {
namespace {

using namespace chart;

Figure comparison_figure(const Study& study, const Families& families, const Quantities& quantities) {
  const Metric& metric = *study.ranked_by;
  Plot plot{{fmt::format("{}, {} is better", metric_quantity(metric.name, quantities).axis(),
                         metric.higher_is_better ? "higher" : "lower")}};
  std::vector<Point> folds;
  std::vector<Point> pooled;
  std::vector<Point> tests;
  const auto add = [&](const std::string& name, const CandidateResult& result,
                       const std::optional<Metrics>& test) {
    const auto y = static_cast<double>(pooled.size());
    plot.y.categories.push_back(name);
    plot.values.push_back(score_text(metric.name, result.cv[metric.name]));
    pooled.push_back({result.cv[metric.name], y});
    if (test) tests.insert(tests.end(), {{(*test)[metric.name], y - 0.3}, {(*test)[metric.name], y + 0.3}});
    std::vector<double> scores = fold_scores(result, metric);
    std::erase_if(scores, is_missing);
    if (scores.size() < 2) return;
    plot.segment({std::ranges::min(scores), y}, {std::ranges::max(scores), y}, {kGrid, 6});
    for (const double score : scores) folds.push_back({score, y});
  };
  for (const FamilyResult* family : families) add(model_title(family->name()), family->best(), family->test);
  const bool has_two_baselines = study.last_period.cv.rows > 0;
  if (has_two_baselines) add("baseline: last period", study.last_period, study.last_period_test);
  add(has_two_baselines ? "baseline: last value" : "baseline", study.baseline, study.baseline_test);
  if (!folds.empty()) plot.dots(folds, {kGrey, 7, 0.6}, "each fold");
  plot.dots(pooled, {series_colour(0), 12}, "all folds together");
  if (!tests.empty())
    plot.marks.push_back({Mark::Kind::segments, tests, {series_colour(1), 2.5}, "test set"});
  return {"models", "The models' scores, fold by fold",
          "The numbers are for all folds together, as in the table. Some folds are hard for every model.",
          picture(plot, kHalf)};
}

/// Draws each family's gap to the winner within each fold, which takes out how hard the fold is.
void add_gaps(const Study& study, const Families& families, const Quantities& quantities, Page& page) {
  const Metric& metric = *study.ranked_by;
  const CandidateResult& winner = families.front()->best();
  if (families.size() < 2 || winner.folds.size() < 2) return;
  Plot plot{{metric_quantity(metric.name, quantities).axis("how much worse, in ")}};
  std::vector<Point> folds;
  std::vector<Point> means;
  for (const FamilyResult* family : std::span(families).subspan(1)) {
    const Comparison comparison = compare(winner, family->best(), metric);
    const auto y = static_cast<double>(means.size());
    plot.y.categories.push_back(model_title(family->name()));
    plot.values.push_back(p_value_text(comparison.p_value));
    means.push_back({comparison.shortfall.mean, y});
    for (const double gap : comparison.gaps) folds.push_back({gap, y});
  }
  plot.dots(folds, {kGrey, 7, 0.6}, "each fold");
  plot.dots(means, {series_colour(0), 12}, "mean");
  plot.guides.push_back({Guide::Kind::vertical, 0, "the best model"});
  page.figure({"model-gaps", "How far each model is behind the best",
               "A dot left of the line is a fold in which that model did better. The p value is from a "
               "paired t test, corrected because folds share training rows.",
               picture(plot, kHalf)});
}

}  // namespace

void add_comparisons(const Study& study, const Quantities& quantities, Page& page) {
  const Families families = ranked_families(study);
  page.figure(comparison_figure(study, families, quantities));
  add_gaps(study, families, quantities, page);
}

}  // namespace wearcast::report
