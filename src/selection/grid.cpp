#include "wearcast/selection/grid.hpp"

#include <algorithm>
#include <set>

#include "wearcast/core/error.hpp"
#include "wearcast/core/names.hpp"

namespace wearcast {
namespace {

[[noreturn]] void refuse_unused(std::span<const Family* const> families, const std::string& option,
                                const std::string& name) {
  std::vector<std::string> models;
  std::vector<std::string> known;
  for (const Family* family : families) {
    models.push_back(family->name);
    for (const Parameter& parameter : family->parameters) {
      if (!find_name(known, spell_name(parameter.name))) known.push_back(spell_name(parameter.name));
    }
  }
  throw input_error("{}: \"{}\" is not a parameter of {}. There are {}.", option, spell_name(name),
                    list_names(models), list_names(known, 30));
}

/// An axis that names the family replaces one for all families.
std::vector<GridAxis> axes_of(const Family& family, const std::vector<GridAxis>& given,
                              const FixedParameters& fixed) {
  std::vector<GridAxis> axes;
  for (const GridAxis& axis : given) {
    if (!axis.applies_to(family)) continue;
    const auto same = std::ranges::find(axes, axis.name, &GridAxis::name);
    if (same == axes.end()) {
      axes.push_back(axis);
    } else if (same->family == axis.family) {
      throw input_error("[[grid]] names \"{}\" twice. List all its values in one place.", axis.name);
    } else if (!axis.family.empty()) {
      *same = axis;
    }
  }
  if (!axes.empty()) return axes;
  std::ranges::transform(family.default_grid, std::back_inserter(axes), parse_axis);
  std::erase_if(axes, [&](const GridAxis& axis) { return fixed.contains(axis.name); });
  // With nothing left to search, the one candidate is the model that `train` would fit.
  if (std::ranges::all_of(axes, [](const GridAxis& axis) { return axis.values.size() == 1; })) axes.clear();
  return axes;
}

/// Nothing if only other families take the value. Throws an input error if none does.
std::optional<ParameterValue> value_for(const Parameter& parameter, const std::string& text,
                                        std::span<const Family* const> others) {
  const auto takes_it = [&](const Family* other) {
    const Parameter* same = other->parameter(parameter.name);
    return same != nullptr && same->try_parse(text);
  };
  if (std::ranges::any_of(others, takes_it)) return parameter.try_parse(text);
  // The message with the most choices.
  const Parameter* widest = &parameter;
  for (const Family* other : others) {
    const Parameter* same = other->parameter(parameter.name);
    if (same != nullptr && same->choices.size() > widest->choices.size()) widest = same;
  }
  return widest->parse(text);
}

std::vector<Candidate> cross(const std::vector<Candidate>& candidates, const GridAxis& axis,
                             std::span<const Family* const> others, std::size_t room) {
  if (candidates.size() * axis.values.size() > room) {
    throw input_error("The grid has more than {}. Try fewer values.", counted(kMostCandidates, "candidate"));
  }
  std::vector<ParameterValue> values;
  for (const std::string& text : axis.values) {
    const auto value = value_for(*candidates.front().family->parameter(axis.name), text, others);
    if (value && std::ranges::find(values, *value) == values.end()) values.push_back(*value);
  }
  if (values.empty()) return candidates;
  std::vector<Candidate> crossed;
  for (const Candidate& candidate : candidates) {
    for (const ParameterValue& value : values)
      crossed.emplace_back(candidate).parameters.set(axis.name, value);
  }
  return crossed;
}

}  // namespace

bool GridAxis::applies_to(const Family& other) const {
  return (family.empty() || family == other.name) && other.parameter(name) != nullptr;
}

GridAxis parse_axis(const std::string& text) {
  const std::size_t equals = text.find('=');
  if (equals == std::string::npos)
    throw input_error("[[grid]] takes [MODEL.]NAME=V1,V2, such as max-depth=4,6, not \"{}\".", text);
  GridAxis axis{.name = text.substr(0, equals), .values = split_list(text.substr(equals + 1))};
  std::erase(axis.name, ' ');
  if (const std::size_t dot = axis.name.find('.'); dot != std::string::npos) {
    const std::string name = axis.name.substr(0, dot);
    const auto known =
        std::ranges::find_if(families(), [&](const Family& family) { return same_name(family.name, name); });
    axis.family = (known != families().end() ? *known : family_named(name)).name;
    axis.name.erase(0, dot + 1);
  }
  return axis;
}

Candidate make_candidate(const Family& family, const FixedParameters& fixed,
                         std::span<const Family* const> others) {
  Candidate candidate{&family, Parameters(family.parameters)};
  for (const auto& [name, text] : fixed) {
    const Parameter* parameter = family.parameter(name);
    if (parameter == nullptr) continue;
    if (const auto value = value_for(*parameter, text, others)) candidate.parameters.set(name, *value);
  }
  return candidate;
}

bool is_used(std::span<const Family* const> families, const std::string& name) {
  return name == seed_parameter().name || std::ranges::any_of(families, [&](const Family* family) {
           return family->parameter(name) != nullptr;
         });
}

void check_used(std::span<const Family* const> families, const FixedParameters& fixed) {
  for (const auto& entry : fixed) {
    if (!is_used(families, entry.first)) refuse_unused(families, spell_option(entry.first), entry.first);
  }
}

std::vector<Candidate> expand_grid(std::span<const Family* const> families, const FixedParameters& fixed,
                                   std::span<const std::string> axes) {
  check_used(families, fixed);
  std::vector<GridAxis> given;
  for (const std::string& text : axes) {
    const GridAxis& axis = given.emplace_back(parse_axis(text));
    if (std::ranges::any_of(families, [&](const Family* family) { return axis.applies_to(*family); }))
      continue;
    if (axis.family.empty()) refuse_unused(families, spell_option("grid", text), axis.name);
    const Family* named = &family_named(axis.family, families.front()->only_task);
    if (named->parameter(axis.name) == nullptr)
      refuse_unused({&named, 1}, spell_option("grid", text), axis.name);
    throw input_error("[[grid {0}]]: {1} is not among the models. Add [[model {1}]].", text, axis.family);
  }

  std::vector<Candidate> all;
  for (const Family* family : families) {
    std::vector<Candidate> candidates{make_candidate(*family, fixed, families)};
    for (const GridAxis& axis : axes_of(*family, given, fixed)) {
      candidates = cross(candidates, axis, axis.family.empty() ? families : families.first(0),
                         kMostCandidates - std::min(kMostCandidates, all.size()));
    }
    all.insert(all.end(), candidates.begin(), candidates.end());
  }
  return all;
}

std::vector<Candidate> settle_grid(const std::vector<Candidate>& candidates, const Problem& problem,
                                   std::span<const std::string> given) {
  std::vector<Candidate> all;
  std::set<std::pair<const Family*, Parameters::Values>> known;
  std::set<std::string> effective;
  std::string failure;
  for (Candidate candidate : candidates) {
    try {
      candidate = candidate.settled(problem);
      for (const auto& entry : candidate.parameters.values()) effective.insert(entry.first);
    } catch (const Error& error) {
      if (failure.empty()) failure = error.what();
    }
    if (known.emplace(candidate.family, candidate.parameters.values()).second)
      all.push_back(std::move(candidate));
  }
  if (effective.empty()) throw input_error("{}", failure);
  for (const std::string& name : given) {
    for (const Candidate& candidate : all) {
      const Parameter* parameter = candidate.family->parameter(name);
      if (effective.contains(name) || parameter == nullptr || parameter->needs.empty()) continue;
      throw input_error("{} has an effect only with {}.", spell_option(name), to_string(parameter->needs));
    }
  }
  return all;
}

std::vector<CandidateSeries> group_into_series(std::span<const Candidate> candidates) {
  std::map<std::pair<std::string, Parameters::Values>, std::size_t> known;
  std::vector<CandidateSeries> all;
  for (std::size_t i = 0; i < candidates.size(); ++i) {
    Parameters::Values others = candidates[i].parameters.values();
    others.erase(candidates[i].family->rounds_parameter);
    const auto [entry, is_new] =
        known.try_emplace({candidates[i].family->name, std::move(others)}, all.size());
    if (is_new) all.emplace_back();
    all[entry->second].push_back(i);
  }
  for (CandidateSeries& series : all) {
    std::ranges::sort(series, {}, [&](std::size_t i) { return candidates[i].traits().rounds; });
  }
  return all;
}

}  // namespace wearcast
