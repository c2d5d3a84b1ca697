// An adjustment as JSON. docs/formats.md describes it.
#include <algorithm>

#include "conditions/fitted.hpp"
#include "wearcast/core/json.hpp"

namespace wearcast {
namespace adjusting {
namespace {

using saved::integer_in;
using saved::list_at;
using saved::require;

/// The least and the most of each in turn.
std::vector<double> ends_of(std::span<const Range> ranges) {
  std::vector<double> ends;
  for (const Range& range : ranges) ends.insert(ends.end(), {range.least, range.most});
  return ends;
}

std::vector<Range> ranges_from(const std::vector<double>& ends) {
  require(ends.size() % 2 == 0, "a range of a condition has only one end");
  std::vector<Range> ranges;
  for (std::size_t i = 0; i < ends.size(); i += 2) ranges.push_back({ends[i], ends[i + 1]});
  return ranges;
}

std::size_t number_below(const Json& json, std::size_t end, std::string_view what) {
  return static_cast<std::size_t>(integer_in(json, 0, static_cast<std::int64_t>(end), what));
}

Setting read_setting(const Json& json) {
  const auto ends = saved::optional_list<double>(json, "clusters");
  Setting setting{json.at("column").get<std::string>(), saved::optional_list<std::string>(json, "categories"),
                  ranges_from(ends), json.value("continuous", false)};
  require(setting.categories.empty() != ends.empty() && setting.levels() <= kMostConditionCategories &&
              std::ranges::is_sorted(setting.categories) && std::ranges::is_sorted(ends),
          "the levels of a condition are missing, too many or out of order");
  return setting;
}

Factor read_factor(const Json& json, const OperatingPoints& points) {
  Factor factor{.combinations = list_at(json, "combinations").get<std::vector<std::int64_t>>()};
  for (const Json& setting : list_at(json, "settings"))
    factor.settings.push_back(number_below(setting, points.settings.size(), "a factor's setting"));
  require(std::ranges::is_sorted(factor.combinations), "the combinations of conditions are out of order");
  for (const Json& ends : list_at(json, "ranges", factor.combinations.size())) {
    factor.ranges.push_back(ranges_from(ends.get<std::vector<double>>()));
    require(factor.ranges.back().size() == points.range_count(), "the ranges do not suit the conditions");
  }
  return factor;
}

OperatingPoints read_points(const Json& json) {
  OperatingPoints points;
  for (const Json& setting : list_at(json, "settings")) points.settings.push_back(read_setting(setting));
  require(points.settings.size() <= kMostConditions && list_at(json, "factors").size() <= kMostConditions,
          "it has too many conditions");
  for (const Json& factor : list_at(json, "factors")) points.factors.push_back(read_factor(factor, points));
  return points;
}

}  // namespace
}  // namespace adjusting

Json ConditionAdjustment::to_json() const {
  using namespace wearcast::adjusting;
  if (!fitted_) return nullptr;
  Json json;
  for (const Setting& setting : fitted_->points.settings) {
    Json& own = json["settings"].emplace_back(Json{{"column", setting.name}});
    if (setting.clusters.empty()) {
      own["categories"] = setting.categories;
    } else {
      own.update({{"clusters", ends_of(setting.clusters)}, {"continuous", setting.is_continuous}});
    }
  }
  for (const Factor& factor : fitted_->points.factors) {
    Json& own = json["factors"].emplace_back(
        Json{{"settings", factor.settings}, {"combinations", factor.combinations}});
    for (const std::vector<Range>& ranges : factor.ranges) own["ranges"].push_back(ends_of(ranges));
  }
  const BasisShape& shape = fitted_->basis.shape();
  json.update({{"degree", shape.degree},
               {"level_degree", shape.level_degree},
               {"knots", shape.has_knots},
               {"signals", Json::array()}});
  for (const auto& [signal, response] : fitted_->responses) {
    json["signals"].push_back({{"signal", signal},
                               {"mean", response.mean},
                               {"level", response.level},
                               {"spread", response.spread},
                               {"tolerance", response.tolerance}});
  }
  return json;
}

ConditionAdjustment ConditionAdjustment::from_json(const Json& json) {
  using namespace wearcast::adjusting;
  ConditionAdjustment adjustment;
  if (json.is_null()) return adjustment;
  const OperatingPoints points = read_points(json);
  const BasisShape shape{number_below(json.at("degree"), kHighestDegree + 1, "the adjustment's degree"),
                         number_below(json.at("level_degree"), kHighestDegree + 1, "the degree by level"),
                         json.at("knots").get<bool>()};
  Fitted fitted{points, Basis(points, shape)};
  for (const Json& own : list_at(json, "signals")) {
    const Response response{own.at("mean").get<double>(), list_at(own, "level").get<std::vector<double>>(),
                            list_at(own, "spread").get<std::vector<double>>(),
                            own.at("tolerance").get<double>()};
    require(std::max(response.level.size(), response.spread.size()) <= fitted.basis.size(),
            "a signal has more weights than its adjustment has functions");
    fitted.responses[own.at("signal").get<std::string>()] = response;
  }
  adjustment.fitted_ = std::make_shared<const Fitted>(std::move(fitted));
  return adjustment;
}

}  // namespace wearcast
