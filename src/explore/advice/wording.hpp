#pragma once

#include <cmath>
#include <span>
#include <string>
#include <vector>

#include "wearcast/core/message.hpp"
#include "wearcast/core/names.hpp"

namespace wearcast {

/// Formats with that many significant digits.
inline std::string rounded(double value, int digits = 4) {
  return digits == 4 && std::abs(value) >= 1e4 && std::abs(value) < 1e7
             ? fmt::format("{:.0f}", value)
             : fmt::format("{:.{}g}", value, digits);
}

/// Never rounds to 0% or to 100%.
inline std::string percent(double share) {
  if (share > 0 && share < 0.0001) return "under 0.01%";
  if (share > 0.995 && share < 1) return "over 99%";
  return share < 0.1 ? fmt::format("{:.2g}%", 100 * share) : fmt::format("{:.0f}%", 100 * share);
}

/// "a, b and c", or "a, b and 7 more".
inline std::string in_words(std::span<const std::string> names, std::size_t most = 8) {
  if (names.size() < 2 || names.size() > most) return list_names(names, most);
  return list_names(names.first(names.size() - 1), most) + " and " + names.back();
}

/// Column names need quotes, since they are often common words, such as time and failed.
inline std::string in_quotes(const std::string& name) { return '"' + name + '"'; }

inline std::string names_in_words(std::vector<std::string> names, std::size_t most = 8) {
  for (std::string& name : names) name = in_quotes(name);
  return in_words(names, most);
}

/// The form of a verb or pronoun for that many.
inline const char* plural(std::size_t count, const char* one, const char* several) {
  return count == 1 ? one : several;
}

}  // namespace wearcast
