#include "io/cells.hpp"

#include <fast_float/fast_float.h>
#include "wearcast/core/format.hpp"

#include <algorithm>
#include <initializer_list>
#include <optional>

#include "wearcast/core/names.hpp"

namespace wearcast::io {
namespace {

using Spellings = std::initializer_list<std::string_view>;

bool is_one_of(std::string_view text, Spellings spellings) {
  return std::ranges::any_of(spellings, [&](std::string_view spelling) {
    return std::ranges::equal(text, spelling, {}, lower_letter);
  });
}

/// Removes one of `prefixes`, and returns it.
std::string_view take(std::string_view& text, Spellings prefixes) {
  for (const std::string_view prefix : prefixes) {
    if (!text.starts_with(prefix)) continue;
    text.remove_prefix(prefix.size());
    return prefix;
  }
  return {};
}

std::optional<double> parse_number(std::string_view text, char mark) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  double value = 0;
  const char* end = text.data() + text.size();
  const fast_float::parse_options options(fast_float::chars_format::general, mark);
  const auto result = fast_float::from_chars_advanced(text.data(), end, value, options);
  // A value out of range has become infinity or 0.
  if (result.ec == std::errc::invalid_argument || result.ptr != end) return std::nullopt;
  return value;
}

/// As a spreadsheet displays numbers: 1,234.5, 1 234,5, (12), $5, 12%. Dates and versions do not match.
bool is_formatted_number(std::string_view text) {
  const Spellings ornaments = {"-", "+", "\u2212", "(", ")", "$", "\u20ac", "\u00a3", "%", " ", "\u00a0"};
  const Spellings marks = {",", ".", " ", "'", "\u2019", "\u00a0", "\u202f"};
  while (!take(text, ornaments).empty()) continue;
  if (count_digits(text) == 0) return false;
  text.remove_prefix(count_digits(text));
  std::string_view previous;
  for (;;) {
    std::string_view rest = text;
    const std::string_view mark = take(rest, marks);
    const std::size_t digits = count_digits(rest);
    if (mark.empty() || digits == 0) break;
    const bool is_fraction = digits != 3;
    if (is_fraction && (mark == previous || (mark != "," && mark != "."))) return false;
    text = rest.substr(digits);
    previous = mark;
    if (is_fraction) break;
  }
  while (!take(text, ornaments).empty()) continue;
  return text.empty();
}

/// Only known units: "4 flutes" and "1.2379 steel" are levels.
bool is_quantity(std::string_view text) {
  const std::size_t space = text.rfind(' ');
  return space != std::string_view::npos && is_formatted_number(text.substr(0, space)) &&
         is_one_of(text.substr(space + 1),
                   {"mm",  "um", "\u00b5m", "m",   "mm/min", "m/min", "mm/rev", "rpm", "ms",     "s",
                    "min", "h",  "hz",      "khz", "a",      "ma",    "v",      "mv",  "w",      "kw",
                    "n",   "kn", "nm",      "g",   "kg",     "bar",   "db",     "k",   "\u00b0c"});
}

/// The length of the character that `text` starts with, or 0 if it is not well formed.
std::size_t character_bytes(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  if (lead < 0x80) return lead == 0 ? 0 : 1;
  const std::size_t length = lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
  if (lead < 0xC2 || lead > 0xF4 || text.size() < length) return 0;
  char32_t code = lead & (0x7FU >> length);
  for (const char next : text.substr(1, length - 1)) {
    if ((next & 0xC0) != 0x80) return 0;
    code = code << 6 | static_cast<char32_t>(next & 0x3F);
  }
  const bool overlong = (length == 3 && code < 0x800) || (length == 4 && code < 0x10000);
  const bool surrogate = code >= 0xD800 && code <= 0xDFFF;
  return overlong || surrogate || code > 0x10FFFF ? 0 : length;
}

}  // namespace

bool spells_missing(std::string_view text) {
  return text.empty() || is_one_of(text, {"na", "nan", "-nan", "n/a", "#n/a", "#na", "<na>", "null"});
}

bool spells_summary(std::string_view text) {
  if (text.ends_with(':')) text.remove_suffix(1);
  return is_one_of(text, {"total", "totals", "grand total", "sum", "mean", "average"});
}

bool has_ambiguous_mark(std::string_view text) {
  take(text, {"-", "+"});
  const std::size_t digits = count_digits(text);
  return digits >= 1 && digits <= 3 && text[0] != '0' && text.size() == digits + 4 &&
         (text[digits] == ',' || text[digits] == '.') && count_digits(text.substr(digits + 1)) == 3;
}

Cell parse_cell(std::string_view text, Decimal decimal) {
  if (spells_missing(text)) return {CellType::missing};
  if (decimal == Decimal::unsettled) {
    if (has_ambiguous_mark(text)) return {CellType::formatted_number};
    decimal = text.find(',') == std::string_view::npos ? Decimal::point : Decimal::comma;
  }
  if (const auto value = parse_number(text, decimal == Decimal::comma ? ',' : '.')) {
    if (std::isfinite(*value)) return {CellType::number, *value};
    return {is_missing(*value) ? CellType::missing : CellType::infinite};
  }
  if (is_one_of(text, {"true"})) return {CellType::truth, 1};
  if (is_one_of(text, {"false"})) return {CellType::truth, 0};
  if (is_one_of(text, {"-", "--", "?", ".", "none"})) return {CellType::placeholder};
  if (is_quantity(text)) return {CellType::quantity};
  const bool has_other_mark = parse_number(text, decimal == Decimal::comma ? '.' : ',').has_value();
  return {has_other_mark || is_formatted_number(text) ? CellType::formatted_number : CellType::word};
}

bool is_valid_text(std::string_view text) {
  while (!text.empty()) {
    const std::size_t length = character_bytes(text);
    if (length == 0) return false;
    text.remove_prefix(length);
  }
  return true;
}

std::string in_quotes(std::string_view text) {
  constexpr std::size_t kLongest = 60;
  std::string shown;
  while (!text.empty() && shown.size() < kLongest) {
    const std::size_t length = character_bytes(text);
    const auto lead = static_cast<unsigned char>(text[0]);
    shown += length == 0 || lead < ' ' ? fmt::format("\\x{:02X}", lead) : std::string(text.substr(0, length));
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return fmt::format("\"{}{}\"", shown, text.empty() ? "" : "...");
}

std::size_t count_digits(std::string_view text) {
  return std::min(text.find_first_not_of("0123456789"), text.size());
}

}  // namespace wearcast::io
