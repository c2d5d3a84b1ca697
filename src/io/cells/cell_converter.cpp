#include "wearcast/io/cell_converter.hpp"

#include <fast_float/fast_float.h>

#include <charconv>
#include <limits>

#include "cells/time_cells.hpp"
#include "wearcast/core/message.hpp"
#include "wearcast/core/unicode.hpp"

namespace wearcast::io {
namespace {

using Type = CellValue::Type;

/// How other files and `replay` may write a category that is a number.
std::vector<std::string> other_spellings(const std::string& text) {
  std::vector<std::string> spellings;
  for (const Decimal decimal : {Decimal::comma, Decimal::point}) {
    const Cell cell = parse_cell(text, decimal, true);
    if (cell.type != CellType::number) continue;
    std::string plain = plain_spelling(text, decimal);
    spellings.push_back(plain);
    // pandas adds ".0" to whole numbers in a column that has a gap.
    if (plain.find_first_not_of("-0123456789") == std::string::npos) spellings.push_back(plain + ".0");
    if (plain.ends_with(".0")) spellings.push_back(plain.substr(0, plain.size() - 2));
    std::ranges::replace(plain, '.', ',');
    spellings.push_back(plain);
    // `replay` sends a number of single precision with all the digits of its value.
    if (std::abs(cell.value) > std::numeric_limits<float>::max()) continue;
    const auto single = static_cast<float>(cell.value);
    if (fmt::format("{}", single) == text) spellings.push_back(Column().spell(single));
  }
  return spellings;
}

}  // namespace

CellConverter::CellConverter(const ColumnRequest& request, GapMarks gaps, const DateRules& dates)
    : gaps_(std::move(gaps)),
      is_identifier_(request.kind == ColumnKind::identifier),
      takes_times_(request.kind != ColumnKind::inferred || !request.keep.timestamps),
      takes_truth_words_(request.kind != ColumnKind::inferred || !request.keep.yes_and_no) {
  // The closest spellings go first, since a model may have two categories that differ in nothing else.
  for (const std::string& text : request.known_texts) known_.emplace(text, text);
  const std::size_t exact = known_.size();
  std::string scratch;
  for (const std::string& text : request.known_texts) known_.emplace(usual_spelling(text, scratch), text);
  for (const std::string& text : request.known_texts) {
    if (is_identifier_) break;
    for (std::string& spelling : other_spellings(text)) known_.emplace(std::move(spelling), text);
  }
  if (!is_identifier_) add_known_dates(request.known_texts, dates);
  has_other_spellings_ = known_.size() > exact || !known_dates_.empty();
}

void CellConverter::add_known_dates(const std::vector<std::string>& texts, const DateRules& dates) {
  using enum DateOrder;
  std::vector<std::pair<Timestamp, std::string>> stamps;
  std::vector<DateOrder> orders{dmy, mdy, ymd};
  for (const std::string& text : texts) {
    const std::optional<Timestamp> stamp = parse_timestamp(text);
    if (!stamp || !depends_on_order(*stamp)) continue;
    stamps.emplace_back(*stamp, text);
    std::erase_if(orders, [&](DateOrder order) { return is_missing(stamp->in(order)); });
  }
  const auto fits = [&](DateOrder order) { return std::ranges::count(orders, order) > 0; };
  for (const auto& [stamp, text] : stamps) {
    const std::optional<DateOrder> given = dates.stated ? dates.stated : dates.trained.of(stamp.dotted);
    const bool is_given = given && fits(*given);
    // Dates that are years apart are not confused, but 1 February and 2 January are.
    const bool has_two_readings = !is_given && fits(dmy) && fits(mdy) && stamp.in(dmy) != stamp.in(mdy);
    for (const DateOrder order : orders) {
      if (is_given ? order != given : has_two_readings && stamp.dotted && order == mdy) continue;
      known_dates_.emplace(std::pair(stamp.clock, stamp.in(order)),
                           has_two_readings && !stamp.dotted ? "" : text);
    }
  }
}

const std::string* CellConverter::known_date(std::string_view text) const {
  if (known_dates_.empty()) return nullptr;
  const std::optional<Timestamp> stamp = parse_timestamp(text);
  if (!stamp || depends_on_order(*stamp)) return nullptr;
  const auto date = known_dates_.find({stamp->clock, stamp->seconds[0]});
  return date == known_dates_.end() ? nullptr : &date->second;
}

bool CellConverter::is_doubtful_date(std::string_view text) const {
  const std::string* date = known_date(text);
  return date != nullptr && date->empty() && !known_.contains(text);
}

bool CellConverter::take_plain_number(std::string_view text, Notation notation, double& result) const {
  if (notation.decimal == Decimal::unsettled) return false;
  const char* end = text.data() + text.size();
  double parsed = 0;
  const auto [stop, failure] =
      notation.decimal == Decimal::point
          ? fast_float::from_chars(text.data(), end, parsed)
          : fast_float::from_chars_advanced(
                text.data(), end, parsed, fast_float::parse_options(fast_float::chars_format::general, ','));
  if (failure != std::errc() || stop != end || !std::isfinite(parsed)) return false;
  result = number(parsed);
  return true;
}

CellValue CellConverter::value(std::string_view text, Notation notation, bool expects_time) const {
  if (gaps_.marks(text)) return {};
  if (const auto stamp = expects_time && takes_times_ ? parse_timestamp(text) : std::nullopt)
    return {.type = Type::time, .stamp = *stamp};
  const Cell cell = parse_cell(text, notation.decimal, notation.grouped);
  if (gaps_.marks(cell.value)) return {};
  switch (cell.type) {
    case CellType::number:
      return {Type::number, cell.value};
    case CellType::truth:
      return {Type::truth, cell.value};
    case CellType::missing:
    case CellType::placeholder:
      return {gaps_.has_usual() ? Type::placeholder : Type::word};
    case CellType::infinite:
    case CellType::formatted_number:
    case CellType::quantity:
      return {.type = Type::malformed, .flaw = cell.type};
    case CellType::word:
      break;
  }
  return word_value(text);
}

CellValue CellConverter::word_value(std::string_view text) const {
  if (const auto stamp = takes_times_ ? parse_timestamp(text) : std::nullopt)
    return {.type = Type::time, .stamp = *stamp};
  if (const auto word = takes_truth_words_ ? find_truth_word(text) : std::nullopt)
    return {.type = Type::truth_word, .number = word->value, .pair = word->pair};
  return {Type::word};
}

bool CellConverter::is_gap(std::string_view text, Notation notation) const {
  return gaps_.marks(text) ||
         (gaps_.has_numbers() && gaps_.marks(parse_cell(text, notation.decimal, notation.grouped).value));
}

std::string_view CellConverter::usual_spelling(std::string_view text, std::string& scratch) const {
  if (text.starts_with('\'') && needs_formula_guard(without_formula_guard(text)))
    text = without_formula_guard(text);
  if (is_identifier_ && (text.ends_with(".0") || text.ends_with(",0"))) {
    const std::string_view whole = text.substr(0, text.size() - 2);
    if (count_decimals(whole) == 0 && identifier_number(whole)) text = whole;
  }
  return is_ascii(text) ? text : scratch = composed(text);
}

std::string_view CellConverter::category(std::string_view text, std::string& scratch) const {
  const std::string_view usual = usual_spelling(text, scratch);
  if (!has_other_spellings_ && usual.data() == text.data() && usual.size() == text.size()) return text;
  auto known = known_.find(text);
  if (known == known_.end()) known = known_.find(usual);
  if (known != known_.end()) return known->second;
  const std::string* date = known_date(usual);
  return date == nullptr || date->empty() ? usual : *date;
}

std::optional<double> identifier_number(std::string_view text) {
  // Most tools have small whole numbers, which need not be spelled again to be compared.
  const char* end = text.data() + text.size();
  if (std::uint32_t whole = 0; !text.starts_with('0') && !text.empty()) {
    if (const auto [stop, failure] = std::from_chars(text.data(), end, whole);
        failure == std::errc() && stop == end)
      return whole;
  }
  const Cell cell = parse_cell(text, Decimal::point);
  if (cell.type != CellType::number) return std::nullopt;
  const std::string spelling = Column().spell(cell.value);
  return text == spelling || text == spelling + ".0" ? std::optional(cell.value) : std::nullopt;
}

std::string complaint_about(std::string_view text, CellType flaw, Decimal decimal) {
  if (flaw == CellType::infinite)
    return message("is infinite or too large. Correct it, or name it with [[missing]]");
  if (flaw != CellType::formatted_number)
    return message(
        "is not a number. Correct it, name it with [[missing]] if it marks a gap, or name the column with "
        "[[text]]");
  if (has_ambiguous_mark(text))
    return message(
        "could have a thousands separator or a decimal mark. Add [[decimal point]] or [[decimal comma]]");
  return message(
      "is not a plain number with a decimal {}. Remove symbols, give [[decimal]], or name the column with "
      "[[text]]",
      decimal == Decimal::comma ? "comma, like the others in this file" : "point");
}

std::string complaint_about_time() {
  return message(
      "is not a date or time. Correct it, name it with [[missing]] if it marks a gap, or name the column "
      "with [[text]]");
}

std::string complaint_about_encoding() {
  return message(
      "is not UTF-8. Give a text file's encoding, as in [[encoding windows-1252]], or save the file as "
      "UTF-8");
}

std::string date_order_advice() { return message("Add [[date-order dmy]], mdy or ymd"); }

}  // namespace wearcast::io
