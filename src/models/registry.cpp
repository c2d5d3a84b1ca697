#include "wearcast/models/registry.hpp"

#include <algorithm>

#include "built_in.hpp"
#include "wearcast/core/error.hpp"
#include "wearcast/core/names.hpp"
#include "wearcast/dataset/classes.hpp"
#include "wearcast/models/candidate.hpp"

namespace wearcast {
namespace {

Family with_parameters(Family family) {
  family.parameters.clear();
  const auto list = ParameterBinder::listing(family.parameters);
  family.make()->bind(list);
  if (family.only_task != Task::regression) ClassSettings().bind(list);
  LabelSettings().bind(list);
  FeatureSettings().bind(list);
  for (const Parameter& parameter : family.parameters) {
    if (family.parameter(parameter.name) != &parameter)
      throw input_error("The model {} has two parameters named \"{}\".", family.name, parameter.name);
  }
  return family;
}

/// Candidates point to its entries, and a deque never moves those.
std::deque<Family>& registered_families() {
  static std::deque<Family> all = [] {
    std::deque<Family> built_in;
    for (const auto make : {linear_family, glm_family, logistic_family, tree_family, forest_family,
                            boosting_family, aft_family})
      built_in.push_back(with_parameters(make()));
    return built_in;
  }();
  return all;
}

std::vector<std::string> family_names() {
  std::vector<std::string> names(families().size());
  std::ranges::transform(families(), names.begin(), &Family::name);
  return names;
}

}  // namespace

const Parameter* Family::parameter(std::string_view wanted) const {
  const auto found = std::ranges::find(parameters, wanted, &Parameter::name);
  return found == parameters.end() ? nullptr : &*found;
}

const Family& register_family(Family family) {
  // The name becomes that of a file, and stands before a dot in a grid.
  if (family.name.empty() ||
      family.name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-") != std::string::npos)
    throw input_error("A model's name takes small letters, digits and hyphens, unlike \"{}\".", family.name);
  if (find_name(family_names(), family.name)) throw input_error("There is a model {} already.", family.name);
  return registered_families().emplace_back(with_parameters(std::move(family)));
}

const std::deque<Family>& families() { return registered_families(); }

const Family& family_named(std::string_view name) {
  const std::vector<std::string> names = family_names();
  if (const auto position = find_name(names, name)) return families()[*position];
  throw input_error("There is no model \"{}\". The models are {}.", name, list_names(names));
}

}  // namespace wearcast
