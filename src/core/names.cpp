#include "wearcast/core/names.hpp"

#include "wearcast/core/format.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "wearcast/core/unicode.hpp"

namespace wearcast {
namespace {

bool same_letter(char a, char b) { return lower_letter(a) == lower_letter(b); }

/// Lowers a two-byte character. Unicode's full table would change which column names match.
unsigned lower_code(unsigned code) {
  if ((code >= 0xC0 && code <= 0xDE && code != 0xD7) || (code >= 0x391 && code <= 0x3A9) ||
      (code >= 0x410 && code <= 0x42F))
    return code + 0x20;
  if (code >= 0x400 && code <= 0x40F) return code + 0x50;
  if ((code >= 0x100 && code <= 0x137) || (code >= 0x14A && code <= 0x177)) return code | 1;
  if ((code >= 0x139 && code <= 0x148) || (code >= 0x179 && code <= 0x17E)) return code + (code & 1);
  // The micro sign and its capital are Greek mu.
  return code == 0xB5 ? 0x3BC : code;
}

std::string_view without_spaces(std::string_view text) {
  while (text.starts_with(' ')) text.remove_prefix(1);
  while (text.ends_with(' ')) text.remove_suffix(1);
  return text;
}

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), std::size_t{0});
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j < row.size(); ++j) {
      const std::size_t replaced = diagonal + (same_letter(letter, b[j - 1]) ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

std::string lower_case(std::string_view text) {
  std::string result(text);
  std::ranges::transform(result, result.begin(), lower_letter);
  return result;
}

std::string fold_name(std::string_view name) {
  std::string folded = lower_case(composed(without_formula_guard(without_spaces(name))));
  for (std::size_t at = 0; at + 1 < folded.size(); ++at) {
    if ((folded[at] & 0xE0) != 0xC0 || (folded[at + 1] & 0xC0) != 0x80) continue;
    const unsigned code = lower_code((folded[at] & 0x1FU) << 6 | (folded[at + 1] & 0x3FU));
    folded[at] = static_cast<char>(0xC0 | code >> 6);
    folded[++at] = static_cast<char>(0x80 | (code & 0x3F));
  }
  return folded;
}

bool same_name(std::string_view one, std::string_view other) {
  if (!is_ascii(one) || !is_ascii(other)) return fold_name(one) == fold_name(other);
  return std::ranges::equal(without_formula_guard(without_spaces(one)),
                            without_formula_guard(without_spaces(other)), same_letter);
}

std::optional<std::size_t> find_name(std::span<const std::string> names, std::string_view wanted) {
  const auto exact = std::ranges::find(names, wanted);
  if (exact != names.end()) return static_cast<std::size_t>(exact - names.begin());
  const auto alike = [&](const std::string& name) { return same_name(name, wanted); };
  if (std::ranges::count_if(names, alike) != 1) return std::nullopt;
  return static_cast<std::size_t>(std::ranges::find_if(names, alike) - names.begin());
}

std::string suggestion(std::span<const std::string> names, std::string_view wanted) {
  constexpr std::size_t kLongest = 100;
  const std::string* closest = nullptr;
  std::size_t least = kLongest;
  for (const std::string& name : names) {
    const std::size_t length = std::max(name.size(), wanted.size());
    if (length > kLongest) continue;
    const std::size_t distance = edit_distance(name, wanted);
    if (distance < least && (2 * distance <= length || name.starts_with(wanted))) {
      closest = &name;
      least = distance;
    }
  }
  return closest == nullptr ? "" : fmt::format(" Did you mean \"{}\"?", *closest);
}

std::string list_names(std::span<const std::string> names, std::size_t most) {
  std::string list;
  for (std::size_t i = 0; i < std::min(most, names.size()); ++i) list += (i == 0 ? "" : ", ") + names[i];
  if (names.size() > most) list += fmt::format(" and {} more", names.size() - most);
  return list;
}

std::vector<std::string> split_list(std::string_view text) {
  std::vector<std::string> pieces;
  for (std::size_t start = 0; start <= text.size();) {
    const std::size_t end = std::min(text.find(',', start), text.size());
    pieces.emplace_back(without_spaces(text.substr(start, end - start)));
    start = end + 1;
  }
  return pieces;
}

std::string printable(std::string_view text) {
  std::string shown;
  for (const char byte : text) {
    const auto code = static_cast<unsigned char>(byte);
    shown +=
        (code < ' ' && byte != '\n') || code == 0x7F ? fmt::format("\\x{:02X}", code) : std::string(1, byte);
  }
  return shown;
}

std::string figure(double value) {
  const double size = std::abs(value);
  if (size >= 999.95 && size < 1e9) return fmt::format("{:.0f}", value);
  return size == 0 ? "0" : fmt::format("{:#.4g}", value);
}

std::string with_thousands(std::string number) {
  for (std::size_t end = std::min(number.find('.'), number.size()); end > 3; end -= 3)
    number.insert(end - 3, ",");
  return number;
}

std::string counted(std::int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", with_thousands(std::to_string(count)), noun, count == 1 ? "" : "s");
}

}  // namespace wearcast
