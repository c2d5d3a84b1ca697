#include "wearcast/selection/grid.hpp"

#include <algorithm>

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
      if (!find_name(known, parameter.name)) known.push_back(parameter.name);
    }
  }
  throw input_error("{}: \"{}\" is not a parameter of {}. There are {}.", option, name, list_names(models),
                    list_names(known, 30));
}

/// An axis that names the family replaces one for all families.
std::vector<Axis> axes_of(const Family& family, const std::vector<Axis>& given,
                          const FixedParameters& fixed) {
  std::vector<Axis> axes;
  for (const Axis& axis : given) {
    if (!axis.applies_to(family)) continue;
    const auto same = std::ranges::find(axes, axis.name, &Axis::name);
    if (same == axes.end()) {
      axes.push_back(axis);
    } else if (same->family == axis.family) {
      throw input_error("--grid names \"{}\" twice. List all its values in one place.", axis.name);
    } else if (axis.family != nullptr) {
      *same = axis;
    }
  }
  if (!axes.empty()) return axes;
  std::ranges::transform(family.default_grid, std::back_inserter(axes), parse_axis);
  std::erase_if(axes, [&](const Axis& axis) { return fixed.contains(axis.name); });
  return axes;
}

std::vector<Candidate> cross(const std::vector<Candidate>& candidates, const Axis& axis, std::size_t room) {
  if (candidates.size() * axis.values.size() > room) {
    throw input_error("The grid has more than {}. Try fewer values.", counted(kMostCandidates, "candidate"));
  }
  std::vector<ParameterValue> values;
  for (const std::string& text : axis.values) {
    ParameterValue value = candidates.front().family->parameter(axis.name)->parse(text);
    if (std::ranges::find(values, value) == values.end()) values.push_back(std::move(value));
  }
  std::vector<Candidate> crossed;
  for (const Candidate& candidate : candidates) {
    for (const ParameterValue& value : values)
      crossed.emplace_back(candidate).parameters.set(axis.name, value);
  }
  return crossed;
}

}  // namespace

bool Axis::applies_to(const Family& other) const {
  return (family == nullptr || family == &other) && other.parameter(name) != nullptr;
}

Axis parse_axis(const std::string& text) {
  const std::size_t equals = text.find('=');
  if (equals == std::string::npos)
    throw input_error("--grid takes [MODEL.]NAME=V1,V2, such as max-depth=4,6, not \"{}\".", text);
  Axis axis{.name = text.substr(0, equals), .values = split_list(text.substr(equals + 1))};
  std::erase(axis.name, ' ');
  if (const std::size_t dot = axis.name.find('.'); dot != std::string::npos) {
    axis.family = &family_named(axis.name.substr(0, dot));
    axis.name.erase(0, dot + 1);
  }
  return axis;
}

Candidate make_candidate(const Family& family, const FixedParameters& fixed) {
  Candidate candidate{&family, Parameters(family.parameters)};
  for (const auto& [name, text] : fixed) {
    if (const Parameter* parameter = family.parameter(name))
      candidate.parameters.set(name, parameter->parse(text));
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
    if (!is_used(families, entry.first)) refuse_unused(families, "--" + entry.first, entry.first);
  }
}

std::vector<Candidate> expand_grid(std::span<const Family* const> families, const FixedParameters& fixed,
                                   std::span<const std::string> axes) {
  check_used(families, fixed);
  std::vector<Axis> given;
  for (const std::string& text : axes) {
    const Axis& axis = given.emplace_back(parse_axis(text));
    if (std::ranges::any_of(families, [&](const Family* family) { return axis.applies_to(*family); }))
      continue;
    if (axis.family == nullptr) refuse_unused(families, "--grid " + text, axis.name);
    if (axis.family->parameter(axis.name) == nullptr)
      refuse_unused({&axis.family, 1}, "--grid " + text, axis.name);
    throw input_error("--grid {}: {} is not among the models. Add --model {}.", text, axis.family->name,
                      axis.family->name);
  }

  std::vector<Candidate> all;
  for (const Family* family : families) {
    std::vector<Candidate> candidates{make_candidate(*family, fixed)};
    for (const Axis& axis : axes_of(*family, given, fixed)) {
      candidates = cross(candidates, axis, kMostCandidates - std::min(kMostCandidates, all.size()));
    }
    all.insert(all.end(), candidates.begin(), candidates.end());
  }
  return all;
}

std::vector<Series> group_into_series(std::span<const Candidate> candidates) {
  std::map<std::pair<std::string, Parameters::Values>, std::size_t> known;
  std::vector<Series> all;
  for (std::size_t i = 0; i < candidates.size(); ++i) {
    Parameters::Values others = candidates[i].parameters.values();
    others.erase("num-trees");
    const auto [entry, is_new] =
        known.try_emplace({candidates[i].family->name, std::move(others)}, all.size());
    if (is_new) all.emplace_back();
    all[entry->second].push_back(i);
  }
  for (Series& series : all) {
    std::ranges::sort(series, {}, [&](std::size_t i) { return candidates[i].trees(); });
  }
  return all;
}

}  // namespace wearcast
