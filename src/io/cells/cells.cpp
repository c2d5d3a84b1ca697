#include "cells/cell_text.hpp"

#include <fast_float/fast_float.h>
#include "wearcast/core/format.hpp"

#include <algorithm>
#include <initializer_list>
#include <optional>

#include "wearcast/core/names.hpp"
#include "wearcast/core/unicode.hpp"
#include "wearcast/io/units.hpp"

namespace wearcast::io {
namespace {

using Words = std::initializer_list<std::string_view>;

bool is_one_of(std::string_view text, Words spellings) {
  return std::ranges::any_of(spellings, [&](std::string_view spelling) {
    return std::ranges::equal(text, spelling, {}, lower_letter);
  });
}

/// Removes one of `prefixes`, and returns it.
std::string_view take(std::string_view& text, Words prefixes) {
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

/// Without thousands separators or a typesetter's minus: 1,234.5, 1 234,5, 1'234. Empty if no digits lead.
std::string ungrouped(std::string_view text, char mark) {
  const std::string_view sign = take(text, {"-", "\u2212", "+"});
  std::string plain(sign.empty() || sign == "+" ? "" : "-");
  const std::size_t digits = count_digits(text);
  if (digits == 0) return {};
  plain += text.substr(0, digits);
  const bool may_group = digits <= 3 && text[0] != '0';
  text.remove_prefix(digits);
  std::string_view rest = text;
  const std::string_view gap = take(rest, {mark == ',' ? "." : ",", " ", "'", "\u2019", "\u00a0", "\u202f"});
  while (may_group && !gap.empty() && text.starts_with(gap) && count_digits(text.substr(gap.size())) == 3) {
    plain += text.substr(gap.size(), 3);
    text.remove_prefix(gap.size() + 3);
  }
  return plain += text;
}

std::optional<double> parse_grouped(std::string_view text, char mark) {
  const auto value = parse_number(ungrouped(text, mark), mark);
  return value && std::isfinite(*value) ? value : std::nullopt;
}

/// As a spreadsheet displays numbers: 1,234.5, 1 234,5, (12), $5, 12%. Dates and versions do not match.
bool is_formatted_number(std::string_view text) {
  const Words ornaments = {"-", "+", "\u2212", "(", ")", "$", "\u20ac", "\u00a3", "%", " ", "\u00a0"};
  const Words marks = {",", ".", " ", "'", "\u2019", "\u00a0", "\u202f"};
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
         is_unit(text.substr(space + 1));
}

/// The length of the character that `text` starts with, or 0 for a zero byte or invalid UTF-8.
std::size_t character_bytes(std::string_view text) {
  if (static_cast<signed char>(text[0]) > 0) return 1;
  return text[0] == 0 ? 0 : first_character(text).size;
}

}  // namespace

bool spells_missing(std::string_view text) {
  if (text.empty()) return true;
  // Every cell of text comes through here, and most can be ruled out by their first letter.
  const char first = lower_letter(text[0]);
  const bool may_be_one = first == 'n' || first == '-' || first == '#' || first == '<' || first == '\\' ||
                          text.starts_with("1.#");
  return may_be_one && is_one_of(text, {"na", "nan", "-nan", "nat", "n/a", "n.a.", "#n/a", "#na", "#nv",
                                        "<na>", "null", "\\n", "<missing>", "<undefined>", "#n/a n/a",
                                        "1.#ind", "-1.#ind", "1.#qnan", "-1.#qnan"});
}

bool spells_summary(std::string_view text) {
  if (text.ends_with(':')) text.remove_suffix(1);
  return is_one_of(text, {"total", "totals", "grand total", "sum", "mean", "average", "avg", "median", "std",
                          "stdev", "summe", "gesamt", "mittelwert", "somme", "moyenne", "suma", "totale"});
}

bool has_ambiguous_mark(std::string_view text) {
  take(text, {"-", "+"});
  const std::size_t digits = count_digits(text);
  return digits >= 1 && digits <= 3 && text[0] != '0' && text.size() == digits + 4 &&
         (text[digits] == ',' || text[digits] == '.') && count_digits(text.substr(digits + 1)) == 3;
}

Cell parse_cell(std::string_view text, Decimal decimal, bool grouped) {
  if (spells_missing(text)) return {CellType::missing};
  if (decimal == Decimal::unsettled) {
    if (has_ambiguous_mark(text)) return {CellType::formatted_number};
    decimal = notation_of(text).decimal;
  }
  const char mark = decimal == Decimal::comma ? ',' : '.';
  if (const auto value = parse_number(text, mark)) {
    if (std::isfinite(*value)) return {CellType::number, *value};
    return is_missing(*value) ? Cell{CellType::missing} : Cell{CellType::infinite, *value};
  }
  if (is_one_of(text, {"true", "wahr", "vrai", "verdadero", "vero", "prawda"})) return {CellType::truth, 1};
  if (is_one_of(text, {"false", "falsch", "faux", "falso", "fa\u0142sz", "fa\u0141sz"}))
    return {CellType::truth, 0};
  if (is_one_of(text, {"-", "--", "---", "\u2013", "\u2014", "?", ".", "none", "nil", "missing"}))
    return {CellType::placeholder};
  // The other forms of numbers start with a digit or a symbol.
  if (const char first = lower_letter(text[0]); first >= 'a' && first <= 'z') return {CellType::word};
  if (const auto value = parse_grouped(text, mark); value && (grouped || !has_ambiguous_mark(text)))
    return {CellType::number, *value};
  // A spreadsheet's #DIV/0! stands where a number should, however many there are.
  const bool is_failed_formula = text.starts_with('#') && (text.ends_with('!') || text.ends_with('?'));
  if (is_failed_formula || is_quantity(text)) return {CellType::quantity};
  const bool has_other_mark = parse_number(text, mark == ',' ? '.' : ',').has_value();
  return {has_other_mark || is_formatted_number(text) ? CellType::formatted_number : CellType::word};
}

std::string plain_spelling(std::string_view number, Decimal decimal) {
  if (decimal == Decimal::unsettled) decimal = notation_of(number).decimal;
  const char mark = decimal == Decimal::comma ? ',' : '.';
  std::string plain = parse_number(number, mark) ? std::string(number) : ungrouped(number, mark);
  std::ranges::replace(plain, mark, '.');
  return plain;
}

bool needs_formula_guard(std::string_view text) {
  return starts_like_formula(text) && parse_cell(text, Decimal::point).type != CellType::number;
}

Notation notation_of(std::string_view text) {
  if (text.find_first_of(".,") == std::string_view::npos || has_ambiguous_mark(text))
    return {Decimal::unsettled};
  for (const char mark : {'.', ','}) {
    if (!parse_number(text, mark) && !parse_grouped(text, mark)) continue;
    return {mark == '.' ? Decimal::point : Decimal::comma,
            text.find(mark == '.' ? ',' : '.') != std::string_view::npos};
  }
  return {Decimal::unsettled};
}

std::optional<TruthWord> find_truth_word(std::string_view text) {
  for (std::size_t pair = 0; pair < kTruthPairs.size(); ++pair) {
    const auto [no, yes] = kTruthPairs[pair];
    if (is_one_of(text, {no, yes})) return TruthWord{pair, is_one_of(text, {yes}) ? 1.0 : 0.0};
  }
  return std::nullopt;
}

std::string_view trim(std::string_view text) {
  constexpr std::string_view kNoBreakSpace = "\u00a0";
  const auto is_space = [](char letter) { return letter == ' ' || letter == '\t'; };
  while (!text.empty() && (is_space(text.front()) || text.starts_with(kNoBreakSpace)))
    text.remove_prefix(is_space(text.front()) ? 1 : kNoBreakSpace.size());
  while (!text.empty() && (is_space(text.back()) || text.ends_with(kNoBreakSpace)))
    text.remove_suffix(is_space(text.back()) ? 1 : kNoBreakSpace.size());
  return text;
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

std::size_t count_decimals(std::string_view text) {
  const std::size_t mark = text.find_last_not_of("0123456789");
  return mark != std::string_view::npos && (text[mark] == '.' || text[mark] == ',') ? text.size() - mark - 1
                                                                                    : 0;
}

std::size_t count_digits(std::string_view text) {
  const auto is_digit = [](char letter) { return letter >= '0' && letter <= '9'; };
  return static_cast<std::size_t>(std::ranges::find_if_not(text, is_digit) - text.begin());
}

}  // namespace wearcast::io
