#include "xlsx/sheet.hpp"

#include <fast_float/fast_float.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <utility>

#include "cells/typed_cells.hpp"
#include "wearcast/core/names.hpp"

namespace wearcast::io {
namespace {

constexpr std::size_t kSheetColumns = 16384;
constexpr std::int64_t kSheetRows = 1 << 20;

/// Removes the letters from the front of a reference such as AB12. Counts from 1, and is 0 without any.
std::size_t take_column(std::string_view& reference) {
  std::size_t column = 0;
  for (; !reference.empty() && reference[0] >= 'A' && reference[0] <= 'Z' && column <= kSheetColumns;
       reference.remove_prefix(1))
    column = 26 * column + static_cast<std::size_t>(reference[0] - 'A' + 1);
  return column;
}

/// 0 without digits.
std::uint32_t leading_number(std::string_view text) {
  std::uint32_t number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

/// Whether a formula's arguments have a range, such as $B$2:$B$7, that covers the column on the same sheet.
bool covers_column(std::string_view arguments, std::size_t column) {
  const std::size_t colon = arguments.find(':');
  if (colon == std::string_view::npos || arguments.find('!') != std::string_view::npos) return false;
  const auto column_at = [&](std::size_t start) {
    std::string_view reference = arguments.substr(start);
    reference.remove_prefix(std::min(reference.find_first_not_of(" $"), reference.size()));
    return take_column(reference);
  };
  const std::size_t first = column_at(arguments.find_last_of("(,", colon) + 1);
  return first > 0 && first <= column && column <= column_at(colon + 1);
}

/// A total is a statistic of the cell's own column, and nothing more: MAX(A$1:A4)+1 numbers the rows. A file
/// has the English names, whatever the language of the spreadsheet. `column` counts from 1.
SheetCell::Formula kind_of_formula(std::string_view formula, std::size_t column) {
  constexpr std::string_view kStatistics[] = {"SUM", "AVERAGE", "MEDIAN", "MIN",
                                              "MAX", "STDEV",   "VAR",    "SUBTOTAL"};
  for (const std::string_view wrapper : {"ROUND(", "_xlfn."}) {
    if (formula.starts_with(wrapper)) formula.remove_prefix(wrapper.size());
  }
  const bool is_statistic =
      std::ranges::any_of(kStatistics, [&](std::string_view name) { return formula.starts_with(name); }) &&
      formula.find('+') == std::string_view::npos;
  // The total row of a formatted table names its column, as in SUBTOTAL(109,Cuts[vb]).
  const bool is_table_total = formula.starts_with("SUBTOTAL(") && formula.ends_with("])") &&
                              formula.find('#') == std::string_view::npos;
  return is_table_total || (is_statistic && covers_column(formula, column)) ? SheetCell::Formula::total
                                                                            : SheetCell::Formula::other;
}

}  // namespace

SheetReader::SheetReader(Workbook& book, const SheetName& sheet)
    : book_(book), rows_(book.archive(), sheet.part) {
  if (!rows_.enter("sheetData", "row")) throw damaged();
}

bool SheetReader::next() {
  while (const pugi::xml_node row = rows_.next()) {
    const std::int64_t line = row.attribute("r").as_llong(line_ + 1);
    if (line <= std::exchange(line_, line)) throw damaged();
    if (line > kSheetRows) {
      throw input_error("{} has more than Excel's limit of {} in a sheet. Save the table as CSV.",
                        book_.archive().path(), counted(kSheetRows, "row"));
    }
    cells_.clear();
    std::size_t column = 0;
    for (const pugi::xml_node node : row) {
      if (local_name(node.name()) == "c") add_cell(node, column);
    }
    const bool is_comment = cells_.size() == 1 && cells_[0].is_text() && text(cells_[0]).starts_with("# ");
    if (!cells_.empty() && !is_comment) return true;
  }
  return false;
}

/// `column` counts the columns up to the latest cell.
void SheetReader::add_cell(pugi::xml_node node, std::size_t& column) {
  const std::size_t previous = column++;
  std::string_view type = "n";
  std::size_t style = 0;
  for (pugi::xml_attribute attribute = node.first_attribute(); attribute;
       attribute = attribute.next_attribute()) {
    const std::string_view name = attribute.name();
    std::string_view value = attribute.value();
    if (name == "r") column = take_column(value);
    if (name == "t") type = value;
    if (name == "s") style = leading_number(value);
  }
  if (column <= previous || column > kSheetColumns) throw damaged();
  SheetCell cell{.column = static_cast<std::uint16_t>(column - 1)};
  std::string_view written;
  pugi::xml_node inline_string;
  for (pugi::xml_node child = node.first_child(); child; child = child.next_sibling()) {
    const std::string_view name = local_name(child.name());
    if (name == "v") written = trim(child.text().get());
    if (name == "f") cell.formula = kind_of_formula(child.text().get(), column);
    if (name == "is") inline_string = child;
  }
  if (inline_string) {
    set_text(cell, text_of(inline_string));
  } else if (written.empty()) {
    // An empty text is a result too.
    if (cell.formula == SheetCell::Formula::none || type == "str") return;
    cell.type = SheetCell::Type::no_result;
  } else if (type == "n") {
    set_number(cell, written, style);
  } else if (type == "s") {
    if (count_digits(written) != written.size()) throw damaged();
    cell.type = SheetCell::Type::shared_text;
    cell.text = written.size() < 10 ? leading_number(written) : UINT32_MAX;
  } else {
    // Errors such as #DIV/0!, the texts that formulas give, and ISO dates are read as in a text file.
    set_text(cell, type != "b"                            ? std::string(written)
                   : written == "0" || written == "false" ? "FALSE"
                                                          : "TRUE");
  }
  if (!cell.is_text() || !text(cell).empty()) cells_.push_back(cell);
}

void SheetReader::set_number(SheetCell& cell, std::string_view written, std::size_t style) {
  const char* end = written.data() + written.size();
  const auto [stop, failure] = fast_float::from_chars(written.data(), end, cell.value);
  if (failure != std::errc() || stop != end || !std::isfinite(cell.value))
    return set_text(cell, std::string(written));
  const Shown shown = book_.shown_as(style);
  // The end of the year 9999, and the most hours that a time of day is written with.
  constexpr double kLastDay = 2958466;
  constexpr double kLongestTime = 99999.0 / 24;
  if (shown == Shown::number || cell.value < 0 || cell.value >= kLastDay) return;
  // A format of hours and minutes may hide a date, and a date's format may be given to a mere time.
  if (cell.value < (shown == Shown::date ? 1 : kLongestTime)) {
    cell.type = SheetCell::Type::time_of_day;
    cell.value = seconds_of_microseconds(1000 * std::llround(cell.value * 86'400'000));
  } else {
    cell.type = SheetCell::Type::date;
    cell.value = book_.seconds_of_date(cell.value);
  }
}

void SheetReader::set_text(SheetCell& cell, std::string text) {
  // Tools and materials repeat, mostly from the row above.
  constexpr std::ptrdiff_t kRecent = 8;
  auto known =
      std::find(own_texts_.end() - std::min(kRecent, std::ssize(own_texts_)), own_texts_.end(), text);
  cell.type = SheetCell::Type::own_text;
  cell.text = static_cast<std::uint32_t>(known - own_texts_.begin());
  if (known == own_texts_.end()) own_texts_.push_back(std::move(text));
}

std::string SheetReader::spell(const SheetCell& cell) const {
  if (cell.is_text()) return text(cell);
  if (cell.clock() != Clock::none) return spell_time(cell.value, {cell.clock(), digits_needed(cell.value)});
  return spell_number(cell.value);
}

const std::string& SheetReader::text(const SheetCell& cell) const {
  return cell.type == SheetCell::Type::shared_text ? book_.shared_string(cell.text) : own_texts_[cell.text];
}

std::vector<MergedCells> SheetReader::merged_cells() {
  std::vector<MergedCells> merged;
  rows_.enter("mergeCells", "mergeCell");
  while (const pugi::xml_node node = rows_.next()) {
    std::string_view first = node.attribute("ref").value();
    std::string_view last = first.substr(first.find(':') + 1);
    const std::size_t column = take_column(first);
    take_column(last);
    if (column > 0 && leading_number(last) > leading_number(first))
      merged.push_back({column - 1, leading_number(first), leading_number(last)});
  }
  rows_.finish();
  std::ranges::sort(merged);
  return merged;
}

std::string column_letters(std::size_t column) {
  return (column < 26 ? "" : column_letters(column / 26 - 1)) + static_cast<char>('A' + column % 26);
}

}  // namespace wearcast::io
