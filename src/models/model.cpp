#include "wearcast/models/model.hpp"

#include <algorithm>

#include "built_in.hpp"
#include "wearcast/core/json.hpp"
#include "wearcast/core/names.hpp"

namespace wearcast {

Model::Predictor Model::predictor(const Design& /*layout*/) const {
  return [this](const Design& design) { return predict(design, nullptr); };
}

void Model::predict_stages(const Design& design, const RowMask* wanted,
                           std::span<const std::size_t> /*limits*/, const StageVisitor& visit) const {
  visit(predict(design, wanted));
}

Json json_by_name(std::span<const std::string> names, std::span<const double> values) {
  Json::object_t named;
  for (std::size_t i = 0; i < values.size(); ++i) named.emplace_back(names[i], values[i]);
  return named;
}

std::string held_out_text(const Json& description) {
  const std::vector<std::string> names = description["early_stopping"]["held_out"];
  if (names.empty()) return "the last rows";
  return (description["group"].empty() ? "the files " : "the tools ") + list_names(names);
}

std::vector<std::string> names_of(std::span<const Feature> features) {
  std::vector<std::string> names(features.size());
  std::ranges::transform(features, names.begin(), &Feature::name);
  return names;
}

}  // namespace wearcast
