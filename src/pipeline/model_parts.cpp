#include "model_parts.hpp"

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
    const FeatureSteps steps{number_or_missing(fills[i]), offsets[i].get<double>(), factors[i].get<double>()};
    require(encoding == Encoding::categories || !is_missing(steps.fill),
            "it leaves gaps, which only trees can");
    require(!term.is_numbered(encoding) || (is_missing(steps.fill) && steps.offset == 0 && steps.factor == 1),
            "it fills or scales a category");
    term.steps.push_back(steps);
  }
  return term;
}

Tree read_tree(const Json& json, const std::vector<Feature>& features, std::size_t shares) {
  constexpr std::size_t kDeepest = 30;
  const Json& feature_of = list_at(json, "feature");
  const std::size_t size = feature_of.size();
  const Json& values = list_at(json, "value", size);
  const Json& missing_left = list_at(json, "missing_left", size);
  const Json& rows = list_at(json, "rows", size);

  Tree tree;
  tree.nodes.reserve(size);
  std::vector<std::uint8_t> depths{0};
  std::size_t next_share = 0;
  for (std::size_t i = 0; i < size; ++i) {
    require(i < depths.size() && depths[i] <= kDeepest, "a tree's nodes do not form a tree");
    Node& node = tree.nodes.emplace_back(
        Node{.feature = static_cast<std::int32_t>(
                 integer_in(feature_of[i], -1, std::ssize(features), "a split's feature")),
             .value = values[i].get<double>(),
             .missing_left = integer_in(missing_left[i], 0, 2, "a split's direction") == 1,
             .rows = count_of(rows[i])});
    for (std::size_t k = 0; k < shares; ++k)
      tree.shares.push_back(node.is_leaf() ? list_at(json, "shares").at(next_share++).get<double>() : 0);
    if (node.is_leaf()) continue;
    node.left = static_cast<std::uint32_t>(depths.size());
    depths.insert(depths.end(), 2, static_cast<std::uint8_t>(depths[i] + 1));
    const std::size_t categories = features[static_cast<std::size_t>(node.feature)].categories;
    if (categories == 0) continue;
    node.categories = static_cast<std::int32_t>(tree.left_categories.size());
    const Json& members = list_at(json, "left_categories").at(tree.left_categories.size());
    require(members.is_array(), "a split's categories are not a list");
    CategorySet& set = tree.left_categories.emplace_back();
    for (const Json& member : members) {
      set.set(static_cast<std::size_t>(
          integer_in(member, 0, static_cast<std::int64_t>(categories), "a category")));
    }
  }
  require(depths.size() == size, "a tree's nodes do not form a tree");
  return tree;
}

Ensemble read_ensemble(const Json& json, const std::vector<Feature>& features, const Pipeline& pipeline) {
  const std::size_t outputs = outputs_for(pipeline.problem.class_count());
  Ensemble ensemble{.bases = entries_at(json, "base", outputs).get<Numbers>(),
                    .averaged = json.at("averaged").get<bool>(),
                    .log_odds = pipeline.candidate.parameters.is("loss", "logistic"),
                    .gains = list_at(json, "gains", features.size()).get<Numbers>(),
                    .held_out_errors = optional_list<double>(json, "held_out_errors")};
  if (json.contains("out_of_bag"))
    ensemble.out_of_bag = {count_of(json["out_of_bag"].at("rows")),
                           json["out_of_bag"].at("error").get<double>()};
  const std::size_t limit = pipeline.candidate.trees();
  const std::size_t rounds = ensemble.held_out_errors.empty() ? limit : ensemble.rounds_within(limit);
  if (pipeline.candidate.models_lives()) {
    require(!ensemble.averaged, "it averages lives");
    ensemble.life_distribution = distribution_of(pipeline.candidate.parameters);
    ensemble.scales = list_at(json, "scales", rounds).get<Numbers>();
  }
  for (const Json& tree : list_at(json, "trees", rounds * ensemble.trees_per_round()))
    ensemble.trees.push_back(read_tree(tree, features, ensemble.averaged && outputs > 1 ? outputs : 0));
  return ensemble;
}

Inference read_inference(const Json& json, std::size_t count) {
  Inference inference{.clusters = count_of(json.at("clusters")), .degrees = json.at("degrees").get<double>()};
  for (const Json& error : list_at(json, "errors", count))
    inference.errors.push_back(number_or_missing(error));
  for (const Json& error : list_at(json, "clustered_errors", inference.clusters > 1 ? count : 0))
    inference.clustered_errors.push_back(number_or_missing(error));
  return inference;
}

LinearFit read_linear(const Json& json, std::size_t features, const Pipeline& pipeline) {
  const Parameters& parameters = pipeline.candidate.parameters;
  const bool has_lives = pipeline.candidate.models_lives();
  LinearFit fit{.converged = json.at("converged").get<bool>(), .iterations = count_of(json.at("iterations"))};
  const std::size_t count = parameters.is("family", "multinomial") ? pipeline.problem.class_count() : 1;
  const Json intercepts = entries_at(json, "intercept", count);
  for (const Json& coefficients : entries_at(json, "coefficients", count)) {
    require(coefficients.is_array() && coefficients.size() == features,
            "\"coefficients\" is not a list of the right length");
    fit.predictors.push_back({intercepts[fit.predictors.size()].get<double>(), coefficients.get<Numbers>()});
  }
  for (const Json& feature : list_at(json, "left_out")) {
    fit.left_out.push_back(static_cast<std::size_t>(
        integer_in(feature, 0, static_cast<std::int64_t>(features), "a feature left out")));
  }
  if (has_lives || parameters.is("loss", "huber")) fit.scale = json.at("scale").get<double>();
  require(!has_lives || fit.scale > 0, "its scale is not positive");
  const Json statistics = json.value("statistics", Json::object());
  for (const auto& entry : statistics.items())
    fit.statistics.emplace_back(entry.key(), entry.value().get<double>());
  if (json.contains("inference"))
    fit.inference = read_inference(json["inference"], features + (has_lives ? 2 : 1));
  return fit;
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
  FeatureMap map{.encoding = candidate.family->encoding,
                 .normalizes = candidate.parameters.is("scaler", "normalizer")};
  for (const Json& term : list_at(json, "terms")) map.terms.push_back(read_term(term, map.encoding));
  for (const std::string& offset : optional_list<std::string>(json, "offsets"))
    map.offsets.push_back(parse_expression(offset));
  if (candidate.parameters.real("pca") == 0) return map;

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
  return interval;
}

Learned read_learned(const Json& json, const Pipeline& pipeline) {
  const std::vector<Feature> features = pipeline.features.features();
  if (pipeline.candidate.trees() > 0) return read_ensemble(json, features, pipeline);
  return read_linear(json, features.size(), pipeline);
}

}  // namespace wearcast::model_parts
