#include <algorithm>
#include <cmath>

#include "model/model_figures.hpp"
#include "wearcast/core/format.hpp"
#include "wearcast/core/message.hpp"

namespace wearcast::report {
namespace {

using namespace chart;

/// What the threshold applies to.
Quantity alerting_quantity(const Problem& problem, const Quantities& quantities) {
  if (problem.class_count() == 0) return quantities.label();
  return {"probability of class " + problem.class_names()[1]};
}

/// What lives are measured in.
Quantity time_in_service(const Problem& problem, const Quantities& quantities) {
  if (problem.roles.order.empty()) return {"time", "rows"};
  const Expression life{
      .kind = Expression::Kind::call, .name = "remaining", .arguments = {{.name = problem.roles.order}}};
  return {quantities.column(problem.roles.order).name, quantities.of(life).unit};
}

}  // namespace

std::optional<Card> replacement_card(const Pipeline& pipeline, const Quantities& quantities) {
  if (!pipeline.replacement) return std::nullopt;
  const ReplacementPlan& plan = *pipeline.replacement;
  return Card{
      fmt::format("Change the tool at a {} {}",
                  pipeline.problem.class_count() > 0 ? "probability" : "prediction",
                  plan.alerts_below ? "below" : "above"),
      alerting_quantity(pipeline.problem, quantities).amount(number_text(plan.threshold)),
      fmt::format("costs {} {} than {}", percent_text(std::abs(plan.saving())),
                  plan.saving() >= 0 ? "less" : "more",
                  plan.simple_policy() == ReplacementPlan::by_age ? "a fixed age" : "running to failure")};
}

Answer replacement_answer(const Pipeline& pipeline, const Quantities& quantities) {
  constexpr const char* kQuestion = "When should a tool be changed?";
  if (!pipeline.replacement) {
    if (!pipeline.filter && pipeline.problem.remaining() == nullptr) return {};
    return {kQuestion,
            message("That depends on the costs. To find the cheapest alert threshold, add [[planned-cost]] "
                    "and [[failure-cost]]{}.",
                    pipeline.filter ? message(", and the [[wear-limit]] at which a tool is worn out") : "")};
  }
  const ReplacementPlan& plan = *pipeline.replacement;
  const Quantity alerting = alerting_quantity(pipeline.problem, quantities);
  const Quantity time = time_in_service(pipeline.problem, quantities);
  const std::string age = time.unit.empty() ? time.name + " = " + number_text(plan.fixed_age)
                                            : time.amount(number_text(plan.fixed_age));
  return {kQuestion,
          fmt::format("When the {} first {} {}. In cross-validation, {} of the tools then fail in service. "
                      "That costs {} {} than {}.{}",
                      pipeline.problem.class_count() > 0 ? "predicted " + alerting.name : "prediction",
                      plan.alerts_below ? "falls below" : "rises above",
                      alerting.amount(number_text(plan.threshold)),
                      percent_text(plan.outcomes[ReplacementPlan::by_alert].failures),
                      percent_text(std::abs(plan.saving())), plan.saving() >= 0 ? "less" : "more",
                      plan.simple_policy() == ReplacementPlan::by_age
                          ? "changing every tool at the best fixed age, " + age
                          : "running every tool until it fails",
                      plan.saving() >= 0 ? "" : " So on this data, that is the better rule.")};
}

void add_replacement(const Pipeline& pipeline, const Quantities& quantities, Page& page) {
  if (!pipeline.replacement) return;
  const ReplacementPlan& plan = *pipeline.replacement;
  const Quantity time = time_in_service(pipeline.problem, quantities);
  const std::string cost = "cost " + time.per_unit();
  page.section("When to change a tool");
  page.paragraph(
      fmt::format("Four rules are compared on the lives of {}. The threshold and the fixed age are judged on "
                  "tools that were not used to choose them. "
                  "Perfect foresight changes each tool just before it fails, so no rule can cost less. Costs "
                  "are in the currency of the two costs that you gave.",
                  counted(plan.lives, "tool")));
  PageTable table{{"Change the tool", cost, "Tools that fail in service",
                   Quantity{"Mean life left unused", time.unit}.axis()},
                  "lrrr",
                  {},
                  ReplacementPlan::by_alert};
  for (std::size_t policy = 0; policy < plan.outcomes.size(); ++policy) {
    const auto [cost_rate, failures, wasted_life] = plan.outcomes[policy];
    table.rows.push_back({ReplacementPlan::kPolicyTitles[policy], number_text(cost_rate, 4, true),
                          percent_text(failures), number_text(wasted_life, 3)});
  }
  page.table(table);

  // A threshold that alerts at once costs so much that it would hide the rest.
  const double highest_drawn = 1.1 * plan.outcomes[ReplacementPlan::at_failure].cost_rate;
  std::vector<Point> costs;
  for (std::size_t k = 0; k < plan.thresholds.size(); ++k) {
    if (plan.cost_rates[k] <= highest_drawn) costs.push_back({plan.thresholds[k], plan.cost_rates[k]});
  }
  if (costs.empty()) return;
  Plot plot{{alerting_quantity(pipeline.problem, quantities).axis("alert threshold on the predicted ")},
            {cost}};
  plot.line(costs, {series_colour(0), 2}, ReplacementPlan::kPolicyTitles[ReplacementPlan::by_alert]);
  plot.guides.push_back({Guide::Kind::vertical, plan.threshold, "chosen: " + number_text(plan.threshold)});
  const auto [least, most] = std::ranges::minmax(costs, {}, &Point::x);
  for (const auto policy :
       {ReplacementPlan::by_age, ReplacementPlan::at_failure, ReplacementPlan::with_foresight}) {
    const double rate = plan.outcomes[policy].cost_rate;
    plot.segment({least.x, rate}, {most.x, rate}, {series_colour(policy), 1.5, 1, true},
                 ReplacementPlan::kPolicyTitles[policy]);
  }
  plot.dots({{plan.threshold, plan.outcomes[ReplacementPlan::by_alert].cost_rate}}, {kInk, 7},
            "the table's cost");
  page.figure({"costs", "The cost of each alert threshold",
               "The curve is from cross-validated predictions for all tools. Its lowest point is too "
               "optimistic, because the same tools were used to find it. The table's cost is from other "
               "tools, so it may be higher. With few tools, the chosen threshold keeps a safety margin from "
               "the lowest point.",
               picture(plot, kWhole, 340)});
}

}  // namespace wearcast::report
