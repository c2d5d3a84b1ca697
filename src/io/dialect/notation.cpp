
#include <algorithm>
#include <array>

#include "as_trained.hpp"
#include "dialect/dialect.hpp"
#include "wearcast/core/names.hpp"

namespace wearcast::io {
namespace {

/// The points of 1.2379 steel or of tool 1.10 say nothing of the file's numbers.
bool holds_names(const std::string& name, const ReadOptions& options) {
  const auto is_it = [&](const std::string& other) { return same_name(name, other); };
  return is_it("machine") || is_it("tool") || std::ranges::any_of(options.text, is_it) ||
         std::ranges::any_of(options.trained.text, is_it);
}

/// Programs write all numbers with three decimals, or drop final zeros. So 1.500 beside 980 may mean 1500.
void check_not_thousands(const Source& source, Lines rows, std::size_t column) {
  const SampleLine* doubtful = nullptr;
  bool has_whole = false;
  bool has_hundreds = false;
  bool has_final_zero = false;
  for (const SampleLine& row : rows) {
    if (column >= row.cells.size() || spells_missing(row.cells[column])) continue;
    const std::string& cell = row.cells[column];
    if (has_ambiguous_mark(cell) && cell.find('.') != std::string::npos) {
      if (doubtful == nullptr) doubtful = &row;
      has_final_zero = has_final_zero || cell.ends_with('0');
    } else if (cell.size() <= 3 && count_digits(cell) == cell.size()) {
      has_whole = has_whole || cell != "0";
      has_hundreds = has_hundreds || cell.size() == 3;
    } else {
      return;
    }
  }
  if (doubtful == nullptr || !has_whole || !(has_hundreds || has_final_zero)) return;
  throw input_error(
      "{}, line {}, column {}: {} could have a thousands separator or a decimal mark. Add [[decimal point]] "
      "or [[decimal comma]].",
      source.path, doubtful->number, in_quotes(source.names[column]), in_quotes(doubtful->cells[column]));
}

}  // namespace

Notation find_notation(const Source& source, Lines rows, const ReadOptions& options) {
  if (options.decimal_mark) return notation_with(*options.decimal_mark, true);
  std::vector<std::size_t> columns;
  for (std::size_t column = 0; column < source.names.size(); ++column) {
    if (!holds_names(source.names[column], options)) columns.push_back(column);
  }
  std::array<std::int64_t, 3> votes{};
  std::array<bool, 3> grouped{};
  bool has_ambiguous = false;
  bool has_comma = false;
  for (const SampleLine& row : rows) {
    for (const std::size_t column : columns) {
      if (column >= row.cells.size()) break;
      const Notation notation = notation_of(row.cells[column]);
      const auto kind = static_cast<std::size_t>(notation.decimal);
      ++votes[kind];
      has_ambiguous = has_ambiguous || has_ambiguous_mark(row.cells[column]);
      has_comma = has_comma || row.cells[column].find(',') != std::string::npos;
      grouped[kind] = grouped[kind] || notation.grouped;
    }
  }
  const auto [points, commas, others] = votes;
  if (const auto trained = trained_notation(options.trained, source.dialect.separator)) {
    const auto own = static_cast<std::size_t>(trained->decimal);
    // A sample of whole numbers leaves it to the rest of the file, unless 1.500 might then be misread.
    const bool is_open = points + commas == 0 && (has_ambiguous || trained->grouped) &&
                         (has_comma || source.dialect.separator != ',');
    if (is_open || votes[own] > votes[1 - own]) return {trained->decimal, trained->grouped || grouped[own]};
  }
  if (commas > points) return {Decimal::comma, grouped[1]};
  if (source.dialect.separator == ',') return {Decimal::point, grouped[0]};
  for (const std::size_t column : columns) check_not_thousands(source, rows, column);
  return {points > 0 ? Decimal::point : Decimal::unsettled, grouped[0]};
}

}  // namespace wearcast::io
