#include "model_file/model_checksum.hpp"
#include "model_file/reading_json.hpp"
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
  if (std::ranges::none_of(term.steps, &FeatureSteps::clips)) return json;
  for (const FeatureSteps& steps : term.steps)
    json["limits"].push_back(steps.clips() ? Json::array({steps.least, steps.most}) : Json());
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

Json range_json(const InputRange& range) {
  Json json{{"column", range.column}, {"gaps", range.gaps}, {"empty_tools", range.empty_tools}};
  if (range.is_text) return json;
  json.update({{"least", range.least},
               {"most", range.most},
               {"longest_run", range.longest_run},
               {"small_size", range.small_size}});
  return json;
}

Json interval_json(const Interval& interval) {
  Json json{{"tools", interval.tools}, {"predictions", interval.predictions},
            {"below", interval.below}, {"above", interval.above},
            {"least", interval.least}, {"most", interval.most}};
  if (const auto& cap = interval.cap)
    json["cap"] = {{"least_prediction", cap->least_prediction}, {"ages", cap->ages}, {"by_age", cap->by_age}};
  if (!interval.distances.empty())
    json["after_measurement"] = {{"rows", interval.distances}, {"reaches", interval.reaches}};
  return json;
}

void add_display_texts(const char* key, const DisplayNames::Texts& texts, Json& json) {
  if (!texts.empty()) json[key] = {{"columns", texts.by_column}, {"label", texts.of_label}};
}

/// What scoring checks its rows against.
void add_checks(const Pipeline& pipeline, Json& json) {
  if (const auto& [least, most] = pipeline.plausible_measurements; std::isfinite(most))
    json["plausible_measurements"] = {{"least", least}, {"most", most}};
  if (const auto& ranges = pipeline.input_ranges) {
    json["inputs"] = json["text_inputs"] = Json::array();
    for (const InputRange& range : *ranges)
      json[range.is_text ? "text_inputs" : "inputs"].push_back(range_json(range));
  }
  if (pipeline.drift) json["drift"] = pipeline.drift->to_json();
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
  add_reading(problem.reading, json);
  add_display_texts("report_titles", problem.display_names.titles, json);
  add_display_texts("report_units", problem.display_names.units, json);
  json["parameters"] = json_of(pipeline.candidate.parameters);
  json["training_rows"] = pipeline.training_rows;
  Json& notes = json["notes"] = Json::array();
  for (const Warning& warning : pipeline.warnings) notes.push_back(with_command_line_options(warning.text));
  json.update(limits_json(pipeline));
  if (!pipeline.held_out.empty()) json["held_out"] = pipeline.held_out;
  if (pipeline.interval) json["interval"] = interval_json(*pipeline.interval);
  if (problem.task == Task::forecast) json["signal_scales"] = pipeline.signal_scales;
  if (pipeline.knows_short_windows) json["short_windows"] = true;
  if (pipeline.knows_repeated_times) json["repeated_times"] = true;
  if (const auto& interval = pipeline.forecast_interval) {
    json["forecast_interval"] = {{"below", interval->below},
                                 {"above", interval->above},
                                 {"below_for_all_steps", interval->below_for_all_steps},
                                 {"above_for_all_steps", interval->above_for_all_steps}};
  }
  add_checks(pipeline, json);
  if (problem.adjustment.is_fitted()) json["adjustment"] = problem.adjustment.to_json();
  add_features(pipeline.features, json);
  Json own = Json::object();
  pipeline.model->save(own);
  add_model_keys(pipeline, std::move(own), json);
  json["checksum"] = model_checksum(json);
  std::string text = to_text(json);
  if (text.size() > most_bytes) {
    throw input_error(
        "The model takes {} MB, and one of over {} MB cannot be loaded. Use fewer trees or a lower "
        "[[max-depth]].",
        text.size() >> 20, (most_bytes + 1) >> 20);
  }
  return text;
}

}  // namespace wearcast
