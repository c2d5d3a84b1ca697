#pragma once

#include <string>
#include <string_view>

#include "wearcast/table/table.hpp"

namespace wearcast::io {

/// A file's decimal mark. Where it is unsettled, 1,5 and 1.5 are both numbers, and 1,500 and 1.500 neither.
enum class Decimal { point, comma, unsettled };

enum class CellType {
  number,
  /// TRUE or FALSE.
  truth,
  missing,
  /// Such as "-" or "none": missing among numbers, but a level among words.
  placeholder,
  infinite,
  /// Meant as a number, but with thousands separators, the wrong decimal mark, a currency or a percent sign.
  formatted_number,
  /// A number with a common unit, such as "12.4 A".
  quantity,
  word,
};

struct Cell {
  CellType type;
  double value = kMissing;
};

/// `text` has no quotes or spaces around it.
Cell parse_cell(std::string_view text, Decimal decimal);
bool spells_missing(std::string_view text);
/// Such as "Total", which heads a row of sums.
bool spells_summary(std::string_view text);
/// Whether the only mark in a number could be either a decimal mark or a thousands separator, as in 1,500.
bool has_ambiguous_mark(std::string_view text);

/// UTF-8 without zero bytes.
bool is_valid_text(std::string_view text);
/// For messages: shortened, and with bytes that cannot be shown as \xNN.
std::string in_quotes(std::string_view text);
/// At the start of `text`.
std::size_t count_digits(std::string_view text);

}  // namespace wearcast::io
