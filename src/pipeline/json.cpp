#include "wearcast/pipeline/json.hpp"

#include <algorithm>

namespace wearcast {
namespace {

Json name_or_null(const std::string& name) { return name.empty() ? Json() : Json(name); }

}  // namespace

Json json_of(const Parameters& parameters) {
  Json json = Json::object();
  for (const auto& [name, value] : parameters.values())
    json[name] = std::visit([](const auto& held) { return Json(held); }, value);
  return json;
}

Json json_of(const Warnings& warnings) {
  Json json = Json::array();
  for (const Warning& warning : warnings) json.push_back(warning.text);
  return json;
}

Json json_of(const RowCounts& counts) {
  return {{"total", counts.filtered + counts.unlabelled + counts.failed + counts.censored},
          {"filtered", counts.filtered},
          {"unlabelled", counts.unlabelled},
          {"censored", counts.censored}};
}

Json limits_json(const Pipeline& pipeline) {
  Json json{{"label_bounds", {{"least", pipeline.bounds.least}, {"most", pipeline.bounds.most}}}};
  if (const auto& supported = pipeline.supported_age) {
    json["supported_age"] = {{"age", supported->age},
                             {"column", name_or_null(supported->column)},
                             {"from_first_row", supported->from_first_row}};
  }
  return json;
}

Json json_of(const Problem& problem) {
  Json json{{"formula", problem.formula},
            {"label", problem.terms.label.to_string()},
            {"task", name_of(problem.task)}};
  if (problem.roles.one_series) json["one_series"] = true;
  if (problem.resample > 0) json["resample"] = problem.resample;
  if (problem.latest_start) json["latest_start"] = *problem.latest_start;
  if (problem.several_lives) json["several_lives"] = true;
  if (problem.classes) json["classes"] = problem.classes->levels;
  json.update({{"group", problem.roles.group},
               {"order", name_or_null(problem.roles.order)},
               {"event", name_or_null(problem.roles.event)},
               {"weight", name_or_null(problem.roles.weight)},
               {"where", name_or_null(problem.where ? problem.where->to_string() : "")},
               {"per_group", name_or_null(problem.per_group)},
               {"dot_took", problem.terms.dot_took},
               {"dot_left_out", problem.terms.dot_left_out}});
  return json;
}

Json describe(const Pipeline& pipeline) {
  Json json{{"model", pipeline.candidate.family->name}};
  json.update(json_of(pipeline.problem));
  json["parameters"] = json_of(pipeline.candidate.parameters);
  json["training_rows"] = pipeline.training_rows;
  json.update(limits_json(pipeline));
  json["converged"] = pipeline.model->converged();
  pipeline.model->describe(pipeline.context(), json);
  const Components& components = pipeline.features.components;
  const std::vector<std::string> inputs = names_of(pipeline.features.numeric_features());
  for (std::size_t k = 0; k < components.size(); ++k) {
    json["components"]["PC" + std::to_string(k + 1)] = {
        {"variance_share", components.shares[k]}, {"loadings", json_by_name(inputs, components.loadings[k])}};
  }
  json["notes"] = json_of(pipeline.warnings);
  return json;
}

}  // namespace wearcast
