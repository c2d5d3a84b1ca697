#include "wearcast/pipeline/json.hpp"

#include <algorithm>
#include <array>

#include "wearcast/core/error.hpp"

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
  if (const auto& filter = pipeline.filter)
    json["monotone_filter"] = {{"label_range", filter->label_range},
                               {"rows_per_tool", filter->rows_per_tool},
                               {"warm_up_rows", filter->warm_up_rows}};
  if (pipeline.replacement) json["replacement"] = pipeline.replacement->to_json();
  return json;
}

void add_model_keys(const Pipeline& pipeline, Json own, Json& json) {
  // The keys that only some models' files or results have, or that are added later.
  constexpr std::string_view kOtherKeys =
      " adjustment checksum class_variable classes components conditions drift entry_age failed_after "
      "failure_times forecast_interval"
      " held_out horizon inputs interval latest_start monotone_filter notes offsets one_series "
      "plausible_measurements "
      "repeated_times replacement resample"
      " row_hashes rows sampling_steps scored_rows several_lives short_windows signal_scales signals"
      " supported_age text_inputs time_columns training warnings ";
  for (auto& [key, value] : own.get_ref<Json::object_t&>()) {
    if (kOtherKeys.find(' ' + key + ' ') != std::string_view::npos ||
        !json.emplace(key, std::move(value)).second)
      throw run_error("The model {} writes the key \"{}\", which is the library's.",
                      pipeline.candidate.family->name, key);
  }
}

Json describe(const Pipeline& pipeline) {
  Json json{{"model", pipeline.candidate.family->name}};
  json.update(json_of(pipeline.problem));
  json["parameters"] = json_of(pipeline.candidate.parameters);
  json["training_rows"] = pipeline.training_rows;
  json.update(limits_json(pipeline));
  json["converged"] = pipeline.model->converged();
  Json own = Json::object();
  pipeline.model->describe(pipeline.context(), own);
  add_model_keys(pipeline, std::move(own), json);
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
