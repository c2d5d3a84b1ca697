#pragma once

// Code reads its parameters from a typed struct, so that the compiler checks every name and value. Such a
// struct gives the defaults as initial values, and declares each parameter once in a function `bind`:
//
//   struct Smoothing {
//     double rate = 0.1;
//     void bind(const ParameterBinder& bind) { bind(rate, {.name = "rate", .help = "...", .maximum = 1}); }
//   };

#include <functional>
#include <span>
#include <type_traits>
#include <vector>

#include "wearcast/core/parameters.hpp"

namespace wearcast {

/// Connects the members of a struct with their declarations. It either lists those, or copies values between
/// the members and `Parameters`.
class ParameterBinder {
 public:
  /// Appends each declaration, with its member's value as the default.
  static ParameterBinder listing(std::vector<Parameter>& declarations);
  /// A member keeps its value if `parameters` has none for it.
  static ParameterBinder reading(const Parameters& parameters);
  /// Replaces the values that `parameters` has, and adds none.
  static ParameterBinder writing(Parameters& parameters);

  /// For a parameter that takes both words and numbers.
  void operator()(ParameterValue& member, Parameter parameter) const { visit_(member, parameter); }
  void operator()(std::int64_t& member, Parameter parameter) const;
  void operator()(double& member, Parameter parameter) const;
  void operator()(std::string& member, Parameter parameter) const;
  void operator()(bool& member, Parameter parameter) const;

  /// The enumerators are in the order of the parameter's `choices`.
  template <class Enum>
  requires std::is_enum_v<Enum>
  void operator()(Enum& member, Parameter parameter) const {
    member = static_cast<Enum>(bind_choice(static_cast<std::size_t>(member), std::move(parameter)));
  }

  /// Chooses among the entries of a table, by their `name`. If the parameter's own `choices` are {"auto"},
  /// null stands for that. An entry may have an optional `task`.
  template <class Entry>
  void operator()(const Entry*& member, std::type_identity_t<std::span<const Entry>> table,
                  Parameter parameter) const {
    const std::size_t first = parameter.choices.size();
    for (const Entry& entry : table) {
      parameter.choices.emplace_back(entry.name);
      if constexpr (requires { entry.task; }) {
        if (entry.task) parameter.tasks.emplace(entry.name, *entry.task);
      }
    }
    const std::size_t choice =
        bind_choice(member == nullptr ? 0 : first + static_cast<std::size_t>(member - table.data()),
                    std::move(parameter));
    member = choice < first ? nullptr : &table[choice - first];
  }

 private:
  using Visit = std::function<void(ParameterValue&, Parameter&)>;

  explicit ParameterBinder(Visit visit) : visit_(std::move(visit)) {}
  std::size_t bind_choice(std::size_t position, Parameter parameter) const;

  Visit visit_;
};

/// The declarations of a struct's parameters.
template <class Settings>
const std::vector<Parameter>& parameters_of() {
  static const std::vector<Parameter> declarations = [] {
    std::vector<Parameter> all;
    Settings().bind(ParameterBinder::listing(all));
    return all;
  }();
  return declarations;
}

/// The struct with these values, and its defaults for the others.
template <class Settings>
Settings settings_of(const Parameters& parameters) {
  Settings settings;
  settings.bind(ParameterBinder::reading(parameters));
  return settings;
}

}  // namespace wearcast
