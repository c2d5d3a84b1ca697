#include "wearcast/core/json.hpp"
#include "drift/parts.hpp"
#include "wearcast/core/name_index.hpp"

namespace wearcast {
namespace {

drift::FixedPoint read_scale(const Json& json, const char* key, std::int64_t fewest = 1) {
  const Json& ends = saved::list_at(json, key, 2);
  const drift::FixedPoint scale(ends[0].get<double>(), ends[1].get<double>(), fewest);
  saved::require(scale.is_usable(), "a range of its drift check is upside down");
  return scale;
}

}  // namespace

Json DriftCheck::to_json() const {
  const Parts& parts = *parts_;
  Json json{{"block_rows", parts.block_rows}};
  if (parts.age_scale)
    json.update({{"age_range", {parts.age_scale->least(), parts.age_scale->most()}}, {"ages", parts.ages}});
  for (std::size_t j = 0; j < parts.inputs.size(); ++j) {
    const Parts::Input& input = parts.inputs[j];
    json["inputs"].push_back({{"column", input.column},
                              {"range", {input.scale.least(), input.scale.most()}},
                              {"fewest_values", input.scale.fewest()},
                              {"mean", input.mean},
                              {"deviation", input.deviation},
                              {"setting", input.is_setting},
                              {"loadings", parts.factors.loadings[j]},
                              {"noise", parts.factors.noise_variances[j]},
                              {"residual_limit", input.residual_limit},
                              {"change_limit", input.change_limit},
                              {"lows", input.lows},
                              {"highs", input.highs}});
  }
  return json;
}

DriftCheck DriftCheck::load(const Json& json, std::span<const InputRange> inputs) {
  const auto parts = std::make_shared<Parts>();
  parts->block_rows = saved::integer_in(json.at("block_rows"), 1, 1000, "the length of its blocks");
  if (json.contains("age_range")) {
    parts->age_scale = read_scale(json, "age_range");
    parts->ages = saved::list_at(json, "ages").get<std::vector<double>>();
    saved::require(std::ranges::is_sorted(parts->ages), "its stages of life are out of order");
  }
  NameIndex numbers;
  for (const InputRange& range : inputs) {
    if (!range.is_text) numbers.add(range.column);
  }
  for (const Json& own : saved::list_at(json, "inputs")) {
    const auto by_stage = [&](const char* key) {
      return saved::list_at(own, key, parts->ages.size() + 1).get<std::vector<double>>();
    };
    const std::int64_t fewest =
        saved::integer_in(own.at("fewest_values"), 1, parts->block_rows + 1, "the fewest values in a block");
    parts->inputs.push_back({own.at("column").get<std::string>(), read_scale(own, "range", fewest),
                             own.at("mean").get<double>(), own.at("deviation").get<double>(),
                             own.at("setting").get<bool>(), own.at("residual_limit").get<double>(),
                             own.at("change_limit").get<double>(), by_stage("lows"), by_stage("highs")});
    parts->factors.loadings.push_back(
        saved::list_at(own, "loadings", drift::kFactors).get<drift::FactorValues>());
    parts->factors.noise_variances.push_back(own.at("noise").get<double>());
    saved::require(
        numbers.find_exact(parts->inputs.back().column) && parts->factors.noise_variances.back() > 0,
        "its drift check is not of its inputs");
  }
  saved::require(!parts->inputs.empty(), "its drift check has no inputs");
  parts->of_all_inputs.emplace(parts->factors);
  return DriftCheck(parts);
}

}  // namespace wearcast
