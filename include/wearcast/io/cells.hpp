#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "wearcast/table/table.hpp"

namespace wearcast::io {

/// A file's decimal mark. Where it is unsettled, 1,5 and 1.5 are both numbers, and 1,500 and 1.500 neither.
enum class Decimal { point, comma, unsettled };

/// How a file writes numbers.
struct Notation {
  Decimal decimal = Decimal::point;
  /// Whether the other mark is known to separate thousands, so that 1,500 or 1.500 is a whole number.
  bool grouped = false;
};

inline constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
enum class CellType {
  number,
  /// TRUE or FALSE.
  truth,
  missing,
  /// Such as "-" or "none": missing among numbers, but a level among words.
  placeholder,
  infinite,
  /// Meant as a number, but with a doubtful or wrong decimal mark, a currency or a percent sign.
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
Cell parse_cell(std::string_view text, Decimal decimal, bool grouped = false);
/// What the cell proves of its file's notation. The decimal mark is unsettled if it proves nothing.
Notation notation_of(std::string_view text);
bool spells_missing(std::string_view text);
/// Words for false and true, which could also be categories.
inline constexpr std::array<std::array<std::string_view, 2>, 6> kTruthPairs{
    {{"no", "yes"}, {"off", "on"}, {"n", "y"}, {"f", "t"}, {"nein", "ja"}, {"non", "oui"}}};
struct TruthWord {
  std::size_t pair;
  double value;
};
std::optional<TruthWord> find_truth_word(std::string_view text);

/// Without spaces, tabs and no-break spaces at its ends.
std::string_view trim(std::string_view text);
/// Whether it is UTF-8 without zero bytes.
bool is_valid_text(std::string_view text);
/// For messages: shortened, with unprintable bytes as \xNN.
std::string in_quotes(std::string_view text);
/// The digits that start `text`.
std::size_t count_digits(std::string_view text);

/// As in 007.
inline bool has_leading_zero(std::string_view text) {
  return text.size() > 1 && text[0] == '0' && text[1] >= '0' && text[1] <= '9';
}

}  // namespace wearcast::io
