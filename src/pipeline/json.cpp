#include "wearcast/pipeline/json.hpp"

namespace wearcast {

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

Json limits_json(const Pipeline& pipeline) {
  Json json{{"label_bounds", {{"least", pipeline.bounds.least}, {"most", pipeline.bounds.most}}}};
  if (const auto& supported = pipeline.supported_age) {
    json["supported_age"] = {{"age", supported->age},
                             {"column", name_or_null(supported->column)},
                             {"from_first_row", supported->from_first_row}};
  }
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
