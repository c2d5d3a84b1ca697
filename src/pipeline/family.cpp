#include "wearcast/pipeline/family.hpp"

#include <algorithm>

#include "linear/aft.hpp"
#include "linear/gaussian.hpp"
#include "linear/glm.hpp"
#include "trees/learners.hpp"
#include "wearcast/core/error.hpp"
#include "wearcast/core/names.hpp"
#include "wearcast/dataset/classes.hpp"
#include "wearcast/pipeline/interval.hpp"

namespace wearcast {
namespace {

std::vector<Parameter> with_features(std::vector<Parameter> parameters, bool classifies) {
  if (classifies) parameters.insert(parameters.end(), class_parameters().begin(), class_parameters().end());
  parameters.insert(parameters.end(), label_parameters().begin(), label_parameters().end());
  parameters.insert(parameters.end(), parameters_of<FeatureSettings>().begin(),
                    parameters_of<FeatureSettings>().end());
  return parameters;
}

Predictions one_output(Buffer<double> values) {
  Predictions predictions;
  predictions.push_back(std::move(values));
  return predictions;
}

Ensemble grow(const LearnerInput& in, decltype(grow_forest) add_rounds) {
  Ensemble ensemble = in.record != nullptr ? in.record->begin() : Ensemble();
  const Observer observer = [&](std::int64_t done, std::int64_t limit) {
    if (in.record != nullptr) in.record->note(ensemble);
    return in.options.observer(done, limit);
  };
  if (in.held_out == nullptr) {
    add_rounds(in.comm, in.examples, in.parameters, observer, ensemble);
  } else {
    grow_boosting_with_early_stopping(in.comm, in.examples, *in.held_out, in.parameters, observer, ensemble);
  }
  return ensemble;
}

Learned learn_forest(const LearnerInput& in) {
  Ensemble forest = grow(in, grow_forest);
  if (in.options.summarize) forest.out_of_bag = out_of_bag(in.comm, in.examples, in.parameters, forest);
  return forest;
}

Learned learn_boosting(const LearnerInput& in) { return grow(in, grow_boosting); }

}  // namespace

const std::vector<Parameter>& label_parameters() {
  static const std::vector<Parameter> parameters{
      interval_parameter(),
      {.name = "censored",
       .default_value = "auto",
       .help =
           "how a model learns from censored rows. With correct, which auto stands for, AFT takes them as "
           "lower "
           "bounds and other models estimate their labels. For comparison, drop leaves them out, and failed "
           "takes them as failures",
       .choices = {"auto", "correct", "drop", "failed"},
       .needs = {{"event"}}}};
  return parameters;
}

const Parameter* Family::parameter(std::string_view wanted) const {
  const auto found = std::ranges::find(parameters, wanted, &Parameter::name);
  return found == parameters.end() ? nullptr : &*found;
}

std::span<const Family> families() {
  static const std::vector<Family> all{
      {.name = "linear",
       .summary = "linear regression",
       .parameters = with_features(gaussian_parameters(), false),
       .default_grid = {"reg-param=0,0.01,0.1,1,10,100"},
       .encoding = Encoding::indicators,
       .only_task = Task::regression,
       .learn = [](const LearnerInput& in) -> Learned {
         return fit_gaussian(in.comm, in.examples, in.parameters, in.options);
       },
       .predict =
           [](const LinearFit& fit, const Design& design, const Parameters& /*parameters*/) {
             return one_output(fit.predictors[0].values(design));
           }},
      {.name = "glm",
       .summary = "a generalised linear model, which predicts the mean",
       .parameters = with_features(glm_parameters(), true),
       .default_grid = {"reg-param=0,0.001,0.01,0.1,1"},
       .encoding = Encoding::indicators,
       .is_usual = false,
       .learn = [](const LearnerInput& in) -> Learned {
         return fit_glm(in.comm, in.examples, in.parameters, in.options);
       },
       .predict =
           [](const LinearFit& fit, const Design& design, const Parameters& parameters) {
             return one_output(glm_means(fit, design, parameters));
           }},
      {.name = "logistic",
       .summary = "logistic regression of two or more classes",
       .parameters = with_features(logistic_parameters(), true),
       .default_grid = {"reg-param=0.0001,0.001,0.01,0.1,1"},
       .encoding = Encoding::indicators,
       .only_task = Task::classification,
       .learn = [](const LearnerInput& in) -> Learned {
         return fit_logistic(in.comm, in.examples, in.parameters, in.options);
       },
       .predict = [](const LinearFit& fit, const Design& design,
                     const Parameters& /*parameters*/) { return class_probabilities(fit, design); }},
      {.name = "tree",
       .summary = "one decision tree",
       .parameters = with_features(tree_parameters(), true),
       .default_grid = {"max-depth=3,6,9,12"},
       .learn = [](const LearnerInput& in) -> Learned {
         return fit_tree(in.comm, in.examples, in.parameters);
       }},
      {.name = "forest",
       .summary = "a random forest",
       .parameters = with_features(forest_parameters(), true),
       .default_grid = {"max-depth=8,12"},
       .learn = learn_forest},
      {.name = "gbt",
       .summary = "gradient-boosted trees",
       .parameters = with_features(boosting_parameters(), true),
       .default_grid = {"max-depth=2,4,6", "num-trees=25,50,100,200"},
       .learn = learn_boosting},
      {.name = "aft",
       .summary = "an accelerated failure time model, which predicts the median life",
       .parameters = with_features(aft_parameters(), false),
       .default_grid = {"reg-param=0,0.01,0.1,1"},
       .encoding = Encoding::indicators,
       .only_task = Task::regression,
       .learn = [](const LearnerInput& in) -> Learned {
         return fit_aft(in.comm, in.examples, in.parameters, in.options);
       },
       .predict =
           [](const LinearFit& fit, const Design& design, const Parameters& parameters) {
             return one_output(median_life(fit, design, parameters));
           }}};
  return all;
}

const Family& family_named(std::string_view name) {
  std::vector<std::string> names;
  for (const Family& family : families()) names.push_back(family.name);
  if (const auto position = find_name(names, name)) return families()[*position];
  throw input_error("There is no model \"{}\". The models are {}.", name, list_names(names));
}

}  // namespace wearcast
