#include "wearcast/core/settings.hpp"

#include <algorithm>

#include "wearcast/core/error.hpp"

namespace wearcast {
namespace {

template <class T>
void bind_as(const ParameterBinder& bind, T& member, Parameter parameter) {
  ParameterValue value = member;
  bind(value, std::move(parameter));
  member = std::get<T>(value);
}

}  // namespace

ParameterBinder ParameterBinder::listing(std::vector<Parameter>& declarations) {
  return ParameterBinder([&](ParameterValue& member, Parameter& parameter) {
    declarations.emplace_back(std::move(parameter)).default_value = member;
  });
}

ParameterBinder ParameterBinder::reading(const Parameters& parameters) {
  return ParameterBinder([&](ParameterValue& member, Parameter& parameter) {
    const auto found = parameters.values().find(parameter.name);
    if (found != parameters.values().end()) member = found->second;
  });
}

ParameterBinder ParameterBinder::writing(Parameters& parameters) {
  return ParameterBinder([&](ParameterValue& member, Parameter& parameter) {
    if (parameters.values().contains(parameter.name)) parameters.set(parameter.name, member);
  });
}

void ParameterBinder::operator()(std::int64_t& member, Parameter parameter) const {
  bind_as(*this, member, std::move(parameter));
}

void ParameterBinder::operator()(double& member, Parameter parameter) const {
  bind_as(*this, member, std::move(parameter));
}

void ParameterBinder::operator()(std::string& member, Parameter parameter) const {
  bind_as(*this, member, std::move(parameter));
}

void ParameterBinder::operator()(bool& member, Parameter parameter) const {
  parameter.choices = {"true", "false"};
  member = bind_choice(member ? 0 : 1, std::move(parameter)) == 0;
}

std::size_t ParameterBinder::bind_choice(std::size_t position, Parameter parameter) const {
  if (position >= parameter.choices.size())
    throw input_error("The parameter \"{}\" lists too few choices.", parameter.name);
  const Parameter declared = parameter;
  ParameterValue value = declared.choices[position];
  visit_(value, parameter);
  const auto word = std::get<std::string>(declared.parse(to_string(value)));
  return static_cast<std::size_t>(std::ranges::find(declared.choices, word) - declared.choices.begin());
}

}  // namespace wearcast
