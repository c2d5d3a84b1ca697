#include "wearcast/pipeline/replacement.hpp"

#include <cmath>

#include "wearcast/core/format.hpp"
#include "wearcast/core/json.hpp"
#include "wearcast/core/names.hpp"

namespace wearcast {

std::string ReplacementPlan::advice() const {
  return fmt::format(
      "Change a tool when its prediction is first {} {}. In cross-validation on {}, that costs {:.1f}% {} "
      "than {}.",
      alerts_below ? "below" : "above", threshold, counted(lives, "tool"), 100 * std::abs(saving()),
      saving() >= 0 ? "less" : "more",
      simple_policy() == by_age ? fmt::format("changing each at the best fixed age, which is {}", fixed_age)
                                : "running each until it fails. A fixed age does no better than that");
}

TextRows ReplacementPlan::table() const {
  TextRows rows{{"change the tool", "cost per unit of time", "fail in service", "mean life wasted"}};
  for (std::size_t policy = 0; policy < outcomes.size(); ++policy) {
    const auto [cost_rate, failures, wasted_life] = outcomes[policy];
    rows.push_back({kPolicyTitles[policy], figure(cost_rate), fmt::format("{:.1f}%", 100 * failures),
                    figure(wasted_life)});
  }
  return rows;
}

Json ReplacementPlan::to_json() const {
  Json json{{"threshold", threshold},
            {"alerts", alerts_below ? "below" : "above"},
            {"fixed_age", fixed_age},
            {"lives", lives},
            {"saving", saving()}};
  for (std::size_t policy = 0; policy < outcomes.size(); ++policy) {
    const auto [cost_rate, failures, wasted_life] = outcomes[policy];
    json["policies"][kPolicyKeys[policy]] = {
        {"cost_rate", cost_rate}, {"failures", failures}, {"wasted_life", wasted_life}};
  }
  json.update({{"thresholds", thresholds}, {"cost_rates", cost_rates}});
  return json;
}

ReplacementPlan ReplacementPlan::from_json(const Json& json) {
  ReplacementPlan plan{json.at("threshold").get<double>(), json.at("alerts") == "below",
                       json.at("fixed_age").get<double>(), saved::count_of(json.at("lives"))};
  for (std::size_t policy = 0; policy < plan.outcomes.size(); ++policy) {
    const Json& own = json.at("policies").at(kPolicyKeys[policy]);
    plan.outcomes[policy] = {saved::number_or_missing(own.at("cost_rate")), own.at("failures").get<double>(),
                             own.at("wasted_life").get<double>()};
  }
  plan.thresholds = saved::list_at(json, "thresholds").get<std::vector<double>>();
  plan.cost_rates = saved::list_at(json, "cost_rates", plan.thresholds.size()).get<std::vector<double>>();
  return plan;
}

}  // namespace wearcast
