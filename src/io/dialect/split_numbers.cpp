#include "dialect/split_numbers.hpp"

#include <algorithm>
#include <optional>

#include "dialect/dialect.hpp"
#include "dialect/profile.hpp"
#include "wearcast/io/cell_cursor.hpp"

namespace wearcast::io {
namespace {

bool is_digits(std::string_view text) { return !text.empty() && count_digits(text) == text.size(); }

bool is_whole_number(std::string_view text) {
  return is_digits(text.starts_with('-') || text.starts_with('+') ? text.substr(1) : text);
}

/// Such as 25 or 25E-3.
bool is_fraction(std::string_view text) {
  const std::size_t exponent = text.find_first_of("eE");
  return is_digits(text.substr(0, exponent)) &&
         (exponent == std::string_view::npos || is_whole_number(text.substr(exponent + 1)));
}

bool has_decimal_point(const std::string& cell) { return notation_of(cell).decimal == Decimal::point; }

/// The cells that the line has once its numbers are joined, or 0 if they cannot be.
std::size_t joined_width(const SampleLine& line) {
  std::string text = line.text;
  const std::size_t joins = join_split_numbers(text);
  const bool pairs_up = joins > 0 && joins + 1 < line.cells.size() && !has_unpaired_number(text) &&
                        text.find('"') == std::string::npos &&
                        std::ranges::none_of(line.cells, has_decimal_point);
  return pairs_up ? line.cells.size() - joins : 0;
}

/// In rows of nothing but numbers, every second cell has the same digits in each row, and some have zeros in
/// front. Whole numbers are hardly written like that.
bool has_fixed_decimals(Lines rows, std::size_t width) {
  bool has_zeros = false;
  for (const SampleLine& row : rows) {
    if (row.cells.size() != 2 * width) return false;
    for (std::size_t column = 1; column < row.cells.size(); column += 2) {
      if (row.cells[column].size() != rows[0].cells[column].size() || row.cells[column].size() < 2 ||
          has_leading_zero(row.cells[column - 1]))
        return false;
      has_zeros = has_zeros || has_leading_zero(row.cells[column]);
    }
  }
  return has_zeros;
}

/// Whether a cell such as 0,25 shows that the commas do not separate thousands.
bool shows_decimals(const SampleLine& row) {
  SampleLine joined{.text = row.text};
  join_split_numbers(joined.text);
  split_line(joined, ',');
  return std::ranges::any_of(joined.cells, has_decimal_point);
}

}  // namespace

std::size_t join_split_numbers(std::span<char> line) {
  const std::string_view text(line.data(), line.size());
  std::size_t joins = 0;
  bool follows_whole_number = false;
  for (std::size_t start = 0; start < text.size();) {
    const std::string_view cell = text.substr(start, text.find(',', start) - start);
    const bool joins_here = follows_whole_number && !cell.starts_with(' ') && is_fraction(trim(cell));
    if (joins_here) {
      line[start - 1] = '.';
      ++joins;
    }
    follows_whole_number = !joins_here && !cell.ends_with(' ') && is_whole_number(trim(cell));
    start += cell.size() + 1;
  }
  return joins;
}

bool has_unpaired_number(std::string_view joined) {
  for (CellCursor cursor(joined, ','); !cursor.done();) {
    if (is_whole_number(cursor.take())) return true;
  }
  return false;
}

bool has_split_numbers(const std::string& path, const Sample& sample, const ReadOptions& options) {
  if (options.decimal_mark == '.' || options.separator.value_or(sample.stated_separator.value_or(',')) != ',')
    return false;
  const auto has_comma = [](const SampleLine& line) { return line.text.find(',') != std::string::npos; };
  if (std::ranges::none_of(sample.lines, has_comma)) return false;
  const std::vector<SampleLine> lines = sample.split(',');
  const auto first =
      std::ranges::find_if(lines, [](auto& line) { return !is_setting(line) && joined_width(line) > 0; });
  if (first == lines.end()) return false;
  const std::size_t width = joined_width(*first);
  const Lines rows(first, lines.end());
  if (2 * std::ranges::count(rows, width, joined_width) <= std::ssize(rows)) return false;

  const Lines above(lines.begin(), first);
  const auto reaches_as_far = [&](const SampleLine& line) {
    return !is_setting(line) && line.cells.size() >= extent(first->cells);
  };
  const auto is_commented_header = [&](SampleLine line) {
    return split_line(line, ','), reaches_as_far(line);
  };
  if (std::ranges::any_of(above, reaches_as_far) || std::ranges::any_of(sample.comments, is_commented_header))
    return false;
  if (options.decimal_mark == ',') return true;

  const bool has_names =
      !above.empty() && above.back().cells.size() == width && has_only_words(above.back().cells);
  const bool is_fixed = has_fixed_decimals(rows, width);
  if (has_names && (is_fixed || has_mostly_units(above.back().cells)) &&
      std::ranges::any_of(rows, shows_decimals))
    return true;
  if (!has_names && !is_fixed) return false;
  throw input_error(
      "{}, line {}: {} could be {} cells with decimal commas, or {} cells. Add [[decimal comma]] for the "
      "former, or [[decimal point]] for the latter.",
      path, first->number, in_quotes(first->text), width, first->cells.size());
}

}  // namespace wearcast::io
