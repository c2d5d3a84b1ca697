#pragma once

#include <cctype>

namespace wearcast {

inline bool is_digit(char letter) { return std::isdigit(static_cast<unsigned char>(letter)) != 0; }

/// Whether a name can hold this byte without backquotes. Bytes past ASCII are parts of other alphabets'
/// letters.
inline bool is_name_letter(char letter) {
  const auto byte = static_cast<unsigned char>(letter);
  return std::isalnum(byte) != 0 || letter == '_' || letter == '.' || byte >= 0x80;
}

}  // namespace wearcast
