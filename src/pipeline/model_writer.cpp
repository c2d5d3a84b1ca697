#include "wearcast/pipeline/json.hpp"
#include "wearcast/pipeline/model_file.hpp"

namespace wearcast {
namespace {

Json term_json(const FittedTerm& term) {
  Json json{{"term", term.expression.to_string()}};
  if (term.is_text) json["levels"] = term.levels;
  for (const char* key : {"fill", "offset", "factor"}) json[key] = Json::array();
  for (const FeatureSteps& steps : term.steps) {
    json["fill"].push_back(is_missing(steps.fill) ? Json() : Json(steps.fill));
    json["offset"].push_back(steps.offset);
    json["factor"].push_back(steps.factor);
  }
  return json;
}

/// Children are not stored: level by level, those of the k-th split are nodes 2k + 1 and 2k + 2.
Json tree_json(const Tree& tree) {
  const auto by_node = [&](auto field) {
    Json::array_t values;
    values.reserve(tree.nodes.size());
    for (const Node& node : tree.nodes) values.emplace_back(field(node));
    return values;
  };
  Json json;
  json["feature"] = by_node([](const Node& node) { return node.feature; });
  json["value"] = by_node([](const Node& node) { return node.value; });
  json["missing_left"] = by_node([](const Node& node) { return node.missing_left ? 1 : 0; });
  json["rows"] = by_node([](const Node& node) { return node.rows; });
  for (const CategorySet& set : tree.left_categories) {
    Json& members = json["left_categories"].emplace_back(Json::array());
    for (std::size_t category = 0; category < set.size(); ++category) {
      if (set[category]) members.push_back(category);
    }
  }
  return json;
}

void add_learned(const Ensemble& ensemble, Json& json) {
  json["base"] = ensemble.base;
  json["averaged"] = ensemble.averaged;
  json["gains"] = ensemble.gains;
  for (const Tree& tree : ensemble.trees) json["trees"].push_back(tree_json(tree));
}

void add_learned(const LinearFit& fit, Json& json) {
  json["intercept"] = fit.intercept;
  json["coefficients"] = fit.coefficients;
  if (fit.scale) json["scale"] = *fit.scale;
  json["left_out"] = fit.left_out;
  json["converged"] = fit.converged;
  json["iterations"] = fit.iterations;
  json["notes"] = fit.notes;
}

}  // namespace

std::string model_text(const Pipeline& pipeline) {
  Json json{{"format", "wearcast model"},
            {"format_version", kModelFormatVersion},
            {"model", pipeline.candidate.family->name}};
  json.update(json_of(pipeline.problem));
  json["parameters"] = json_of(pipeline.candidate.parameters);
  json["training_rows"] = pipeline.training_rows;
  for (const FittedTerm& term : pipeline.features.terms) json["terms"].push_back(term_json(term));
  std::visit([&](const auto& learned) { add_learned(learned, json); }, pipeline.learned);
  return to_text(json);
}

}  // namespace wearcast
