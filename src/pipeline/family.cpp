#include "wearcast/pipeline/family.hpp"

#include <algorithm>

#include "wearcast/core/error.hpp"
#include "wearcast/core/names.hpp"
#include "wearcast/linear/aft.hpp"
#include "wearcast/linear/gaussian.hpp"
#include "wearcast/trees/learners.hpp"

namespace wearcast {
namespace {

std::vector<Parameter> with_features(std::vector<Parameter> parameters) {
  parameters.insert(parameters.end(), feature_parameters().begin(), feature_parameters().end());
  return parameters;
}

Examples examples(const LearnerInput& in) { return {in.design, in.labels.values, in.rows}; }

}  // namespace

const Parameter* Family::parameter(std::string_view wanted) const {
  const auto found = std::ranges::find(parameters, wanted, &Parameter::name);
  return found == parameters.end() ? nullptr : &*found;
}

std::span<const Family> families() {
  static const std::vector<Family> all{
      {.name = "linear",
       .summary = "least squares, with an optional ridge penalty",
       .parameters = with_features(gaussian_parameters()),
       .default_grid = {"reg-param=0,0.01,0.1,1,10,100"},
       .encoding = Encoding::indicators,
       .learn = [](const LearnerInput& in) -> Learned {
         return fit_gaussian(in.comm, in.design, in.labels.values, in.rows, in.parameters, in.observer);
       }},
      {.name = "tree",
       .summary = "one regression tree",
       .parameters = with_features(tree_parameters()),
       .default_grid = {"max-depth=3,6,9,12"},
       .learn = [](const LearnerInput& in) -> Learned {
         return fit_tree(in.comm, examples(in), in.parameters);
       }},
      {.name = "forest",
       .summary = "a random forest",
       .parameters = with_features(forest_parameters()),
       .default_grid = {"max-depth=8,12"},
       .learn = [](const LearnerInput& in) -> Learned {
         return fit_forest(in.comm, examples(in), in.parameters, in.observer);
       }},
      {.name = "gbt",
       .summary = "gradient-boosted trees",
       .parameters = with_features(boosting_parameters()),
       .default_grid = {"max-depth=2,4,6", "num-trees=25,50,100,200"},
       .learn = [](const LearnerInput& in) -> Learned {
         return fit_boosting(in.comm, examples(in), in.parameters, in.observer);
       }},
      {.name = "aft",
       .summary = "a Weibull accelerated failure time model, which predicts the median life",
       .parameters = with_features(aft_parameters()),
       .default_grid = {"reg-param=0,0.01,0.1,1"},
       .encoding = Encoding::indicators,
       .models_lives = true,
       .learn = [](const LearnerInput& in) -> Learned {
         return fit_aft(in.comm, in.design, {in.labels.values, in.labels.failed}, in.rows, in.parameters,
                        in.observer);
       }}};
  return all;
}

std::size_t Candidate::trees() const {
  if (family->parameter("num-trees") != nullptr)
    return static_cast<std::size_t>(parameters.integer("num-trees"));
  return family->encoding == Encoding::categories ? 1 : 0;
}

const Family& family_named(std::string_view name) {
  std::vector<std::string> names;
  for (const Family& family : families()) names.push_back(family.name);
  if (const auto position = find_name(names, name)) return families()[*position];
  throw input_error("There is no model \"{}\". The models are {}.", name, list_names(names));
}

}  // namespace wearcast
