#include "wearcast/pipeline/json.hpp"

#include <algorithm>

namespace wearcast {
namespace {

/// Paths and command lines need not be UTF-8.
std::string on_one_line(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

void write(const Json& json, std::size_t depth, std::string& text) {
  if (!json.is_structured() || json.empty() || (json.is_array() && json.front().is_primitive())) {
    text += on_one_line(json);
    return;
  }
  text += json.is_array() ? '[' : '{';
  for (auto entry = json.begin(); entry != json.end(); ++entry) {
    text += entry == json.begin() ? "\n" : ",\n";
    text.append(2 * (depth + 1), ' ');
    if (json.is_object()) text += on_one_line(entry.key()) + ": ";
    write(*entry, depth + 1, text);
  }
  text += '\n';
  text.append(2 * depth, ' ');
  text += json.is_array() ? ']' : '}';
}

Json name_or_null(const std::string& name) { return name.empty() ? Json() : Json(name); }

void describe_linear(const LinearFit& fit, const std::vector<Feature>& features, Json& json) {
  Json coefficients{{"(Intercept)", 0}};
  ExactSum intercept;
  intercept.add(fit.intercept);
  for (std::size_t j = 0; j < features.size(); ++j) {
    const double coefficient = fit.coefficients[j] * features[j].factor;
    coefficients[features[j].name] = coefficient;
    intercept.add(-coefficient * features[j].offset);
  }
  coefficients["(Intercept)"] = intercept.value();
  json["iterations"] = fit.iterations;
  json["coefficients"] = std::move(coefficients);
  if (fit.scale) json["scale"] = *fit.scale;
  json["left_out"] = Json::array();
  for (const std::size_t j : fit.left_out) json["left_out"].push_back(features[j].name);
}

void describe_ensemble(const Ensemble& ensemble, const std::vector<Feature>& features, Json& json) {
  std::size_t leaves = 0;
  for (const Tree& tree : ensemble.trees) leaves += (tree.nodes.size() + 1) / 2;
  json["trees"] = ensemble.trees.size();
  json["leaves"] = leaves;
  const std::vector<double> importances = ensemble.importances();
  for (std::size_t j = 0; j < features.size(); ++j) json["importances"][features[j].name] = importances[j];
}

}  // namespace

std::string to_text(const Json& json) {
  std::string text;
  write(json, 0, text);
  text += '\n';
  return text;
}

Json json_of(const Parameters& parameters) {
  Json json = Json::object();
  for (const auto& [name, value] : parameters.values())
    json[name] = std::visit([](const auto& held) { return Json(held); }, value);
  return json;
}

Json json_of(const RowCounts& counts) {
  return {{"total", counts.unlabelled + counts.failed + counts.censored},
          {"unlabelled", counts.unlabelled},
          {"censored", counts.censored}};
}

Json json_of(const Problem& problem) {
  return {{"formula", problem.formula},
          {"label", problem.terms.label.to_string()},
          {"group", problem.roles.group},
          {"order", name_or_null(problem.roles.order)},
          {"event", name_or_null(problem.roles.event)},
          {"dot_took", problem.terms.dot_took},
          {"dot_left_out", problem.terms.dot_left_out}};
}

Json describe(const Pipeline& pipeline) {
  Json json{{"model", pipeline.candidate.family->name}};
  json.update(json_of(pipeline.problem));
  json["parameters"] = json_of(pipeline.candidate.parameters);
  json["training_rows"] = pipeline.training_rows;
  json["converged"] = pipeline.converged();
  if (const auto* fit = std::get_if<LinearFit>(&pipeline.learned)) {
    describe_linear(*fit, pipeline.features.features(), json);
  } else {
    describe_ensemble(std::get<Ensemble>(pipeline.learned), pipeline.features.features(), json);
  }
  json["notes"] = std::vector(pipeline.notes().begin(), pipeline.notes().end());
  return json;
}

}  // namespace wearcast
