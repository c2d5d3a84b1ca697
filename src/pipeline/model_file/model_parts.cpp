#include "model_file/model_parts.hpp"

#include <algorithm>

namespace wearcast::model_parts {
namespace {

using Numbers = std::vector<double>;

TermPart read_part(const Json& json, Encoding encoding) {
  TermPart part{read_variable(json), json.value("first_level", false), json.value("input_fill", kMissing)};
  for (const Json& fill : optional_list<Json>(json, "cell_fills"))
    part.cell_fills.push_back(number_or_missing(fill));
  require(part.variable.levels.size() <=
              (encoding == Encoding::categories ? kMostCategories : kMostIndicatorLevels),
          "a term has too many levels");
  return part;
}

FittedTerm read_term(const Json& json, Encoding encoding) {
  FittedTerm term;
  for (const Json& part : json.contains("parts") ? list_at(json, "parts") : Json::array({json}))
    term.parts.push_back(read_part(part, encoding));
  require(!term.parts.empty(), "a term has no parts");
  const std::size_t count = term.feature_count(encoding);
  const Json& fills = list_at(json, "fill", count);
  const Json& offsets = list_at(json, "offset", count);
  const Json& factors = list_at(json, "factor", count);
  for (std::size_t i = 0; i < count; ++i) {
    FeatureSteps steps{number_or_missing(fills[i]), offsets[i].get<double>(), factors[i].get<double>()};
    if (const Json limits = json.contains("limits") ? list_at(json, "limits", count)[i] : Json();
        !limits.is_null()) {
      steps.least = limits.at(0).get<double>();
      steps.most = limits.at(1).get<double>();
      require(term.is_numeric() && steps.least <= steps.most, "a term has impossible limits");
    }
    require(encoding == Encoding::categories || !is_missing(steps.fill),
            "it leaves gaps, which only trees can");
    require(!term.is_numbered(encoding) || (is_missing(steps.fill) && steps.offset == 0 && steps.factor == 1),
            "it fills or scales a category");
    term.steps.push_back(steps);
  }
  return term;
}

}  // namespace

Variable read_variable(const Json& json) {
  Variable variable{.expression = parse_expression(json.at("term").get<std::string>()),
                    .levels = optional_list<std::string>(json, "levels"),
                    .centres = optional_list<double>(json, "centres"),
                    .norms = optional_list<double>(json, "norms")};
  if (variable.expression.is_call("poly")) variable.kind = Variable::Kind::polynomial;
  if (json.contains("levels")) variable.kind = Variable::Kind::category;
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  for (const Json& value : optional_list<Json>(json, "breaks"))
    variable.breaks.push_back(!value.is_null()          ? value.get<double>()
                              : variable.breaks.empty() ? -kInfinity
                                                        : kInfinity);
  variable.check();
  return variable;
}

FeatureMap read_features(const Json& json, const Candidate& candidate) {
  const auto settings = candidate.settings<FeatureSettings>();
  FeatureMap map{.encoding = candidate.family->encoding, .normalizes = settings.scaler == Scaler::normalizer};
  for (const Json& term : list_at(json, "terms")) map.terms.push_back(read_term(term, map.encoding));
  for (const std::string& offset : optional_list<std::string>(json, "offsets"))
    map.offsets.push_back(parse_expression(offset));
  if (settings.pca == 0) return map;

  const Json& components = json.at("components");
  const std::size_t inputs = map.numeric_features().size();
  map.components.means = list_at(components, "means", inputs).get<Numbers>();
  map.components.shares = list_at(components, "shares").get<Numbers>();
  map.components.loadings =
      list_at(components, "loadings", map.components.shares.size()).get<std::vector<Numbers>>();
  require(
      std::ranges::all_of(map.components.loadings, [&](const Numbers& row) { return row.size() == inputs; }),
      "a component has the wrong length");
  return map;
}

LabelBounds read_bounds(const Json& json) {
  LabelBounds bounds;
  if (!json.at("least").is_null()) bounds.least = json["least"].get<double>();
  if (!json.at("most").is_null()) bounds.most = json["most"].get<double>();
  require(bounds.least <= bounds.most, "its bounds are upside down");
  return bounds;
}

Interval read_interval(const Json& json, double level) {
  Interval interval{level, count_of(json.at("tools")), list_at(json, "predictions").get<Numbers>()};
  require(!interval.predictions.empty() && std::ranges::is_sorted(interval.predictions),
          "its interval is out of order");
  interval.below = list_at(json, "below", interval.predictions.size()).get<Numbers>();
  interval.above = list_at(json, "above", interval.predictions.size()).get<Numbers>();
  const LabelBounds bounds = read_bounds(json);
  interval.least = bounds.least;
  interval.most = bounds.most;
  require(std::ranges::min(interval.below) >= 0 && std::ranges::min(interval.above) >= 0,
          "the interval is upside down");
  if (const Json cap = json.value("cap", Json()); !cap.is_null()) {
    const auto ages = list_at(cap, "ages").get<Numbers>();
    interval.cap = {cap.at("least_prediction").get<double>(), ages,
                    list_at(cap, "by_age", ages.size()).get<Numbers>()};
  }
  if (const Json after = json.value("after_measurement", Json()); !after.is_null()) {
    interval.distances = list_at(after, "rows").get<Numbers>();
    interval.reaches = list_at(after, "reaches", interval.distances.size()).get<Numbers>();
  }
  return interval;
}

}  // namespace wearcast::model_parts
