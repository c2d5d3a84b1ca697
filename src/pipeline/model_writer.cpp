#include "model_checksum.hpp"
#include "reading_json.hpp"
#include "wearcast/core/error.hpp"
#include "wearcast/pipeline/json.hpp"
#include "wearcast/pipeline/model_file.hpp"

namespace wearcast {
namespace {

Json variable_json(const Variable& variable) {
  Json json{{"term", variable.expression.to_string()}};
  if (variable.kind == Variable::Kind::category) json["levels"] = variable.levels;
  // An infinite one becomes null, which only the first and the last can be.
  if (!variable.breaks.empty()) json["breaks"] = variable.breaks;
  if (!variable.norms.empty()) json.update({{"centres", variable.centres}, {"norms", variable.norms}});
  return json;
}

Json part_json(const TermPart& part) {
  Json json = variable_json(part.variable);
  if (part.first_level) json["first_level"] = true;
  if (!part.cell_fills.empty()) json["cell_fills"] = part.cell_fills;
  if (!is_missing(part.fill)) json["input_fill"] = part.fill;
  return json;
}

Json term_json(const FittedTerm& term) {
  Json json =
      term.parts.size() == 1 ? part_json(term.parts[0]) : Json{{"term", term.expression().to_string()}};
  for (std::size_t i = 0; term.parts.size() > 1 && i < term.parts.size(); ++i)
    json["parts"].push_back(part_json(term.parts[i]));
  for (const char* key : {"fill", "offset", "factor"}) json[key] = Json::array();
  for (const FeatureSteps& steps : term.steps) {
    json["fill"].push_back(steps.fill);
    json["offset"].push_back(steps.offset);
    json["factor"].push_back(steps.factor);
  }
  return json;
}

void add_features(const FeatureMap& map, Json& json) {
  json["terms"] = Json::array();
  for (const FittedTerm& term : map.terms) json["terms"].push_back(term_json(term));
  for (const Expression& offset : map.offsets) json["offsets"].push_back(offset.to_string());
  if (map.components.size() == 0) return;
  json["components"] = {{"means", map.components.means},
                        {"loadings", map.components.loadings},
                        {"shares", map.components.shares}};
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
  const std::size_t classes = tree.shares.size() / tree.nodes.size();
  for (std::size_t i = 0; i < tree.shares.size(); ++i) {
    if (tree.nodes[i / classes].is_leaf()) json["shares"].push_back(tree.shares[i]);
  }
  for (const CategorySet& set : tree.left_categories) {
    Json& members = json["left_categories"].emplace_back(Json::array());
    for (std::size_t category = 0; category < set.size(); ++category) {
      if (set[category]) members.push_back(category);
    }
  }
  return json;
}

void add_learned(const Ensemble& ensemble, Json& json) {
  json["base"] = saved::one_or_all(ensemble.bases);
  json["averaged"] = ensemble.averaged;
  json["gains"] = ensemble.gains;
  if (ensemble.life_distribution) json["scales"] = ensemble.scales;
  if (!ensemble.held_out_errors.empty()) json["held_out_errors"] = ensemble.held_out_errors;
  if (const auto& bag = ensemble.out_of_bag)
    json["out_of_bag"] = {{"rows", bag->rows}, {"error", bag->error}};
  for (const Tree& tree : ensemble.trees) json["trees"].push_back(tree_json(tree));
}

void add_learned(const LinearFit& fit, Json& json) {
  Json intercepts;
  Json coefficients;
  for (const LinearPredictor& predictor : fit.predictors) {
    intercepts.push_back(predictor.intercept);
    coefficients.push_back(predictor.coefficients);
  }
  json["intercept"] = saved::one_or_all(std::move(intercepts));
  json["coefficients"] = saved::one_or_all(std::move(coefficients));
  if (fit.scale) json["scale"] = *fit.scale;
  json["left_out"] = fit.left_out;
  json["converged"] = fit.converged;
  json["iterations"] = fit.iterations;
  for (const auto& [name, value] : fit.statistics) json["statistics"][name] = value;
  if (const auto& inference = fit.inference) {
    json["inference"] = {{"errors", inference->errors},
                         {"clustered_errors", inference->clustered_errors},
                         {"clusters", inference->clusters},
                         {"degrees", inference->degrees}};
  }
}

Json range_json(const InputRange& range) {
  Json json{{"column", range.column}, {"gaps", range.gaps}, {"empty_tools", range.empty_tools}};
  if (range.is_text) return json;
  json.update({{"least", range.least},
               {"most", range.most},
               {"longest_run", range.longest_run},
               {"small_size", range.small_size}});
  return json;
}

/// What scoring checks its rows against.
void add_checks(const Pipeline& pipeline, Json& json) {
  if (const auto& ranges = pipeline.input_ranges) {
    json["inputs"] = json["text_inputs"] = Json::array();
    for (const InputRange& range : *ranges)
      json[range.is_text ? "text_inputs" : "inputs"].push_back(range_json(range));
  }
  if (const auto& steps = pipeline.problem.sampling)
    json["sampling_steps"] = {{"usual", steps->usual}, {"least", steps->least}, {"most", steps->most}};
  if (const auto& sample = pipeline.row_hashes)
    json["row_hashes"] = {{"limit", sample->limit}, {"chance", sample->chance}, {"hashes", sample->hashes}};
}

}  // namespace

std::string model_text(const Pipeline& pipeline, std::size_t most_bytes) {
  Json json{{"format", "wearcast model"},
            {"format_version", kModelFormatVersion},
            {"model", pipeline.candidate.family->name}};
  const Problem& problem = pipeline.problem;
  json.update(json_of(problem));
  if (problem.classes) json["class_variable"] = variable_json(*problem.classes);
  json["text_columns"] = problem.text_columns;
  if (!problem.time_columns.empty()) json["time_columns"] = problem.time_columns;
  model_parts::add_reading(problem.reading, json);
  json["parameters"] = json_of(pipeline.candidate.parameters);
  json["training_rows"] = pipeline.training_rows;
  json["notes"] = pipeline.notes;
  json.update(limits_json(pipeline));
  if (!pipeline.held_out.empty()) json["held_out"] = pipeline.held_out;
  if (const auto& interval = pipeline.interval) {
    json["interval"] = {{"tools", interval->tools}, {"predictions", interval->predictions},
                        {"below", interval->below}, {"above", interval->above},
                        {"least", interval->least}, {"most", interval->most}};
  }
  add_checks(pipeline, json);
  add_features(pipeline.features, json);
  std::visit([&](const auto& learned) { add_learned(learned, json); }, pipeline.learned);
  json["checksum"] = model_checksum(json);
  std::string text = to_text(json);
  if (text.size() > most_bytes) {
    throw input_error(
        "The model takes {} MB, and one of over {} MB cannot be loaded. Use fewer trees or a lower "
        "--max-depth.",
        text.size() >> 20, (most_bytes + 1) >> 20);
  }
  return text;
}

}  // namespace wearcast
