#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace wearcast {

// These two change ASCII letters alone, in any locale.
inline char lower_letter(char letter) {
  return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter + 32) : letter;
}
std::string lower_case(std::string_view text);

/// The form in which names are compared: trimmed, in NFC, and with Latin, Greek and Cyrillic in lower case.
std::string fold_name(std::string_view name);
bool same_name(std::string_view one, std::string_view other);

/// The position of `wanted`: its exact spelling, or else the only name that folds alike.
std::optional<std::size_t> find_name(std::span<const std::string> names, std::string_view wanted);

/// ` Did you mean "voltage"?` if a name is close to `wanted`, or else nothing.
std::string suggestion(std::span<const std::string> names, std::string_view wanted);

/// "a, b, c", or "a, b and 7 more" when there are over `most`.
std::string list_names(std::span<const std::string> names, std::size_t most = 12);

/// The pieces between commas, without the spaces around them.
std::vector<std::string> split_list(std::string_view text);

/// Escapes control characters other than line feeds, so that users' text cannot steer a terminal.
std::string printable(std::string_view text);

/// Formats a number with four significant digits, or with all digits before the point.
std::string figure(double value);

/// Puts commas between the thousands of a number that has no sign.
std::string with_thousands(std::string number);

/// "1 row", "12,500 rows".
std::string counted(std::int64_t count, std::string_view noun);

}  // namespace wearcast
