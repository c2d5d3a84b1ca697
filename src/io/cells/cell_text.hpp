// Tests of a cell's text that only the readers and writers need.
#pragma once

#include "wearcast/io/cells.hpp"

namespace wearcast::io {

inline Notation notation_with(char mark, bool grouped) {
  return {mark == ',' ? Decimal::comma : Decimal::point, grouped};
}

/// Every whole number below it is a double.
inline constexpr double kExactIntegers = 0x1p53;

/// The same digits, with a decimal point and no thousands separators.
std::string plain_spelling(std::string_view number, Decimal decimal);
/// Whether a CSV file needs an apostrophe before it, so that a spreadsheet does not run it.
bool needs_formula_guard(std::string_view text);
/// Such as "Total", which starts a row of sums.
bool spells_summary(std::string_view text);
/// Whether the only mark in a number could be either a decimal mark or a thousands separator, as in 1,500.
bool has_ambiguous_mark(std::string_view text);
/// The digits that end `text`, if a decimal mark comes before them.
std::size_t count_decimals(std::string_view text);

}  // namespace wearcast::io
