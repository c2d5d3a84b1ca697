#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>

namespace wearcast {

inline bool is_ascii(std::string_view text) {
  return std::ranges::all_of(text, [](char letter) { return (letter & 0x80) == 0; });
}

struct Utf8Character {
  std::int32_t code;
  /// In bytes; 0 if the text does not start with valid UTF-8.
  std::size_t size;
};
Utf8Character first_character(std::string_view text);

/// Converts to Unicode's normal form C, where a letter and its accent are one character. macOS writes them as
/// two. Text that is not UTF-8 stays as it is.
std::string composed(std::string_view text);

/// Whether a spreadsheet would run the text as a formula, unless it is a number.
inline bool starts_like_formula(std::string_view text) { return text.find_first_of("=+-@\t\r") == 0; }

/// Removes the apostrophes that keep a spreadsheet from running the text as a formula.
inline std::string_view without_formula_guard(std::string_view text) {
  const std::string_view rest = text.substr(std::min(text.find_first_not_of('\''), text.size()));
  return starts_like_formula(rest) ? rest : text;
}

}  // namespace wearcast
