#include <algorithm>
#include "model/model_figures.hpp"
#include "wearcast/chart/plot.hpp"

namespace wearcast::report {

void add_replacement(const Pipeline& pipeline, Page& page) {
  using namespace chart;
  if (!pipeline.replacement) return;
  const ReplacementPlan& plan = *pipeline.replacement;
  page.section("When to change a tool");
  page.paragraph(plan.advice(), true);
  TextRows rows = plan.table();
  for (std::string& heading : rows[0]) heading[0] = static_cast<char>(std::toupper(heading[0]));
  page.table({rows[0], "lrrr", {rows.begin() + 1, rows.end()}, true});

  // A threshold that alerts at once costs so much that it would hide the rest.
  const double highest_drawn = 1.1 * plan.outcomes[ReplacementPlan::at_failure].cost_rate;
  std::vector<Point> costs;
  for (std::size_t k = 0; k < plan.thresholds.size(); ++k) {
    if (plan.cost_rates[k] <= highest_drawn) costs.push_back({plan.thresholds[k], plan.cost_rates[k]});
  }
  if (costs.empty()) return;
  Plot plot{{plan.alerts_below ? "alert when the prediction is below" : "alert when the prediction is above"},
            {"cost per unit of time"}};
  plot.line(costs, {series_colour(0), 2}, ReplacementPlan::kPolicyTitles[ReplacementPlan::by_alert]);
  plot.guides.push_back({Guide::Kind::vertical, plan.threshold, "chosen"});
  const auto [least, most] = std::ranges::minmax(costs, {}, &Point::x);
  for (const auto policy :
       {ReplacementPlan::by_age, ReplacementPlan::at_failure, ReplacementPlan::with_foresight}) {
    const double rate = plan.outcomes[policy].cost_rate;
    plot.segment({least.x, rate}, {most.x, rate}, {series_colour(policy), 1.5, 1, true},
                 ReplacementPlan::kPolicyTitles[policy]);
  }
  page.figure({"costs", "The cost of each threshold",
               "From out-of-fold predictions of all tools. The table's cost is of tools that did not choose "
               "the threshold, so it may be above this curve's lowest.",
               draw(plot, kHalf, 300)});
}

}  // namespace wearcast::report
