// What `inspect` shows of a pipeline.
#include <algorithm>

#include "trees/learners.hpp"
#include "wearcast/core/special.hpp"
#include "wearcast/pipeline/json.hpp"

namespace wearcast {
namespace {

/// In the order of `Inference`, and in the data's own units.
std::vector<double> estimates_of(const LinearPredictor& predictor, const std::vector<Feature>& features) {
  std::vector<double> estimates{0};
  ExactSum intercept;
  intercept.add(predictor.intercept);
  for (std::size_t j = 0; j < features.size(); ++j)
    intercept.add(-estimates.emplace_back(predictor.coefficients[j] * features[j].factor) *
                  features[j].offset);
  estimates[0] = intercept.value();
  return estimates;
}

/// Names values that are in the order of `Inference`.
struct TermNames {
  const std::vector<Feature>& features;
  bool has_intercept;

  Json operator()(std::span<const double> values) const {
    Json::object_t named;
    for (std::size_t i = has_intercept ? 0 : 1; i < values.size(); ++i) {
      // The names differ, and looking each up first would take quadratic time.
      named.emplace_back(i == 0                 ? "(Intercept)"
                         : i <= features.size() ? features[i - 1].name
                                                : "Log(scale)",
                         values[i]);
    }
    return named;
  }
};

void describe_tests(const Inference& inference, std::vector<double> estimates, const TermNames& by_term,
                    Json& json) {
  const bool clustered = !inference.clustered_errors.empty();
  json["std_errors"] = by_term(inference.errors);
  if (clustered) {
    json["clustered_std_errors"] = by_term(inference.clustered_errors);
    json["clusters"] = inference.clusters;
  }
  std::ranges::transform(estimates, clustered ? inference.clustered_errors : inference.errors,
                         estimates.begin(), std::divides());
  json[inference.degrees > 0 ? "t_values" : "z_values"] = by_term(estimates);
  for (double& value : estimates)
    value = inference.degrees > 0 ? student_p_value(value, inference.degrees) : normal_p_value(value);
  json["p_values"] = by_term(estimates);
}

void describe_linear(const Pipeline& pipeline, const LinearFit& fit, Json& json) {
  const std::vector<Feature> features = pipeline.features.features();
  // A scaler that shifts the features brings an intercept back.
  const TermNames by_term{features, pipeline.candidate.parameters.is("fit-intercept", "true") ||
                                        std::ranges::any_of(features, [](const Feature& feature) {
                                          return feature.offset != 0;
                                        })};
  json["iterations"] = fit.iterations;
  for (std::size_t k = 0; k < fit.predictors.size(); ++k) {
    Json& place = fit.predictors.size() == 1 ? json["coefficients"]
                                             : json["coefficients"][pipeline.problem.class_names()[k]];
    place = by_term(estimates_of(fit.predictors[k], features));
  }
  if (fit.scale) json["scale"] = *fit.scale;
  json["left_out"] = Json::array();
  for (const std::size_t j : fit.left_out) json["left_out"].push_back(features[j].name);
  if (fit.inference) {
    std::vector<double> estimates = estimates_of(fit.predictors[0], features);
    estimates.resize(fit.inference->errors.size(), portable_log(fit.scale.value_or(1)));
    describe_tests(*fit.inference, std::move(estimates), by_term, json);
  }
  for (const auto& [name, value] : fit.statistics) json[name] = value;
}

void describe_ensemble(const Pipeline& pipeline, const Ensemble& ensemble, Json& json) {
  std::size_t leaves = 0;
  for (const Tree& tree : ensemble.trees) leaves += (tree.nodes.size() + 1) / 2;
  json["trees"] = ensemble.trees.size();
  json["leaves"] = leaves;
  if (ensemble.life_distribution) json["scale"] = ensemble.scales.back();
  std::vector<double> importances = ensemble.importances();
  importances.insert(importances.begin(), 0);
  json["importances"] = TermNames{pipeline.features.features(), false}(importances);
  if (const auto& bag = ensemble.out_of_bag) {
    json["out_of_bag"] = {{pipeline.problem.class_count() > 0 ? "error_rate" : "rmse", bag->error},
                          {"rows", bag->rows},
                          {"by", "row"}};
  }
  if (ensemble.held_out_errors.empty()) return;
  json["early_stopping"] = {{"metric", held_out_error_name(pipeline.candidate.parameters)},
                            {"best_round", ensemble.rounds()},
                            {"errors", ensemble.held_out_errors},
                            {"held_out", pipeline.held_out}};
}

void describe_components(const FeatureMap& map, Json& json) {
  const std::vector<Feature> inputs = map.numeric_features();
  for (std::size_t k = 0; k < map.components.size(); ++k) {
    std::vector<double> loadings = map.components.loadings[k];
    loadings.insert(loadings.begin(), 0);
    json["components"]["PC" + std::to_string(k + 1)] = {{"variance_share", map.components.shares[k]},
                                                        {"loadings", TermNames{inputs, false}(loadings)}};
  }
}

}  // namespace

Json describe(const Pipeline& pipeline) {
  Json json{{"model", pipeline.candidate.family->name}};
  json.update(json_of(pipeline.problem));
  json["parameters"] = json_of(pipeline.candidate.parameters);
  json["training_rows"] = pipeline.training_rows;
  json.update(limits_json(pipeline));
  json["converged"] = pipeline.converged();
  if (const auto* fit = std::get_if<LinearFit>(&pipeline.learned)) {
    describe_linear(pipeline, *fit, json);
  } else {
    describe_ensemble(pipeline, std::get<Ensemble>(pipeline.learned), json);
  }
  describe_components(pipeline.features, json);
  json["notes"] = pipeline.notes;
  return json;
}

}  // namespace wearcast
