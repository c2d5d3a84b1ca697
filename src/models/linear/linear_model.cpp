#include "linear/linear_model.hpp"

#include <algorithm>

#include "wearcast/core/json.hpp"

namespace wearcast::linear {
namespace {

Inference load_inference(const Json& json, std::size_t count) {
  Inference inference{.clusters = saved::count_of(json.at("clusters")),
                      .degrees = json.at("degrees").get<double>()};
  for (const Json& error : saved::list_at(json, "errors", count))
    inference.errors.push_back(saved::number_or_missing(error));
  for (const Json& error : saved::list_at(json, "clustered_errors", inference.clusters > 1 ? count : 0))
    inference.clustered_errors.push_back(saved::number_or_missing(error));
  if (json.contains("covariances"))
    inference.covariances = saved::list_at(json, "covariances", count * count).get<std::vector<double>>();
  return inference;
}

}  // namespace

Buffer<double> LinearPredictor::values(const Design& design) const {
  Buffer<double> totals(design.share.rows);
  const std::vector<FeatureRun> runs = feature_runs(Communicator::self(), design.features);
  for_each_block(totals.size(), [&](RowRange block) {
    const std::span<double> sums(&totals[block.first], block.count);
    std::ranges::fill(sums, intercept);
    for (const FeatureRun& run : runs) run.add_products(coefficients, block, sums.data());
    if (design.offsets) add_scaled(sums, 1, design.offsets->subspan(block.first));
  });
  return totals;
}

Predictions LinearModel::predict(const Design& design, const RowMask* /*wanted*/) const {
  Predictions values;
  for (const LinearPredictor& predictor : fit_.predictors) values.push_back(predictor.values(design));
  return values;
}

Contributions LinearModel::contributions(const Design& design, const ContributionRequest& request) const {
  LinearPredictor predictor = fit_.predictors[request.output];
  if (fit_.predictors.size() == 2) {
    // The log odds of the second class.
    predictor = {fit_.predictors[1].intercept - predictor.intercept,
                 difference(fit_.predictors[1].coefficients, predictor.coefficients)};
  }
  const std::size_t rows = design.share.rows;
  Contributions found(rows, request.group_count,
                      predictor.intercept + dot(predictor.coefficients, request.typical));
  if (design.offsets) add_scaled(found.base, 1, *design.offsets);
  Buffer<double> scratch(rows);
  for (std::size_t j = 0; j < design.features.size(); ++j) {
    const std::span<const double> values = design.features[j].read({0, rows}, scratch.data());
    Buffer<double>& sums = found.by_group[request.groups[j]];
    for (std::size_t row = 0; row < rows; ++row)
      sums[row] += predictor.coefficients[j] * (values[row] - request.typical[j]);
  }
  return found;
}

bool LinearModel::uses_feature(std::size_t position) const {
  return std::ranges::any_of(fit_.predictors, [=](const LinearPredictor& predictor) {
    return predictor.coefficients[position] != 0;
  });
}

std::string LinearModel::why_constant(std::int64_t /*rows*/) const {
  return "No feature varies with the label, or the penalty has set every coefficient to 0.";
}

ModelDetails LinearModel::details() const {
  ModelDetails details{.coefficient_target = target_};
  for (const LinearPredictor& predictor : fit_.predictors)
    details.coefficients.push_back(predictor.coefficients);
  if (fit_.inference && fit_.predictors.size() == 1) {
    const auto errors = fit_.inference->errors_for_tests().subspan(1, details.coefficients[0].size());
    details.standard_errors.assign(errors.begin(), errors.end());
    details.errors_are_clustered = fit_.inference->is_clustered();
  }
  return details;
}

void LinearModel::save(Json& json) const {
  Json intercepts;
  Json coefficients;
  for (const LinearPredictor& predictor : fit_.predictors) {
    intercepts.push_back(predictor.intercept);
    coefficients.push_back(predictor.coefficients);
  }
  json["intercept"] = saved::one_or_all(std::move(intercepts));
  json["coefficients"] = saved::one_or_all(std::move(coefficients));
  if (fit_.scale) json["scale"] = *fit_.scale;
  json["left_out"] = fit_.left_out;
  json["converged"] = fit_.converged;
  json["iterations"] = fit_.iterations;
  for (const auto& [name, value] : fit_.statistics) json["statistics"][name] = value;
  if (const auto& inference = fit_.inference) {
    json["inference"] = {{"errors", inference->errors},
                         {"clustered_errors", inference->clustered_errors},
                         {"clusters", inference->clusters},
                         {"degrees", inference->degrees}};
    if (!inference->covariances.empty()) json["inference"]["covariances"] = inference->covariances;
  }
}

LinearFit load_fit(const Json& json, const ModelContext& context, const SavedLayout& layout) {
  const std::size_t features = context.features.features().size();
  LinearFit fit{.converged = json.at("converged").get<bool>(),
                .iterations = saved::count_of(json.at("iterations"))};
  const Json intercepts = saved::entries_at(json, "intercept", layout.predictors);
  for (const Json& coefficients : saved::entries_at(json, "coefficients", layout.predictors)) {
    saved::require(coefficients.is_array() && coefficients.size() == features,
                   "\"coefficients\" is not a list of the right length");
    fit.predictors.push_back(
        {intercepts[fit.predictors.size()].get<double>(), coefficients.get<std::vector<double>>()});
  }
  for (const Json& feature : saved::list_at(json, "left_out")) {
    fit.left_out.push_back(static_cast<std::size_t>(
        saved::integer_in(feature, 0, static_cast<std::int64_t>(features), "a feature left out")));
  }
  if (layout.has_scale) fit.scale = json.at("scale").get<double>();
  saved::require(!layout.models_lives || fit.scale > 0, "its scale is not positive");
  const Json statistics = json.value("statistics", Json::object());
  for (const auto& entry : statistics.items())
    fit.statistics.emplace_back(entry.key(), entry.value().get<double>());
  if (json.contains("inference"))
    fit.inference = load_inference(json["inference"], features + (layout.models_lives ? 2 : 1));
  return fit;
}

}  // namespace wearcast::linear
