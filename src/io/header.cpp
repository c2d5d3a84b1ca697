#include "io/header.hpp"

#include <algorithm>
#include <map>

#include "io/cells.hpp"
#include "wearcast/core/error.hpp"
#include "wearcast/core/names.hpp"

namespace wearcast::io {
namespace {

using Lines = std::span<const SampleLine>;

enum class Look { absent, number, word };

Look look_of(const SampleLine& line, std::size_t column) {
  if (column >= line.cells.size()) return Look::absent;
  const CellType type = parse_cell(line.cells[column], Decimal::unsettled).type;
  if (type == CellType::missing || type == CellType::placeholder) return Look::absent;
  return type == CellType::word || type == CellType::quantity ? Look::word : Look::number;
}

/// The number of cells up to the last that is not empty.
std::size_t extent(const SampleLine& line) {
  std::size_t count = line.cells.size();
  while (count > 0 && line.cells[count - 1].empty()) --count;
  return count;
}

/// The commonest number of cells, and the largest of those that tie.
std::size_t usual_width(Lines lines) {
  std::map<std::size_t, int, std::greater<>> counts;
  for (const SampleLine& line : lines) ++counts[line.cells.size()];
  return std::ranges::max_element(counts, {}, [](const auto& entry) { return entry.second; })->first;
}

/// What the first line has in the columns that are not text below it. Only those tell names from values.
struct Evidence {
  std::size_t numbers = 0;
  std::size_t words = 0;
  std::size_t first_word = 0;

  bool of_header() const { return words > numbers; }
};

Evidence weigh_first_line(Lines lines) {
  constexpr std::size_t kLinesCompared = 50;
  const Lines below = lines.subspan(1, std::min(kLinesCompared, lines.size() - 1));
  Evidence evidence;
  for (std::size_t column = 0; column < lines[0].cells.size(); ++column) {
    const auto count = [&](Look look) {
      return std::ranges::count(below, look, [&](const SampleLine& line) { return look_of(line, column); });
    };
    const auto numbers = count(Look::number);
    if (count(Look::word) > numbers) continue;
    const Look look = look_of(lines[0], column);
    if (look == Look::number) ++evidence.numbers;
    // A column that is empty below may as well be text.
    if (look == Look::word && numbers > 0 && evidence.words++ == 0) evidence.first_word = column;
  }
  return evidence;
}

/// The header and the rows need not agree on trailing separators.
struct Shape {
  std::size_t width = 0;
  /// Without the cells at the end that are always empty.
  std::size_t filled = 0;

  bool fits(const SampleLine& line) const { return line.cells.size() >= filled && extent(line) <= width; }
  bool is_mostly_filled(const SampleLine& line) const { return fits(line) && 2 * extent(line) > filled; }
};

Shape usual_shape(Lines lines) {
  Shape shape{usual_width(lines)};
  for (const SampleLine& line : lines) {
    if (line.cells.size() == shape.width) shape.filled = std::max(shape.filled, extent(line));
  }
  return shape;
}

/// A spreadsheet fills a title's line up with separators.
bool is_padded_title(Lines lines, const Shape& shape) {
  const auto header =
      std::ranges::find_if(lines, [&](const auto& line) { return shape.is_mostly_filled(line); });
  return header != lines.begin() && header != lines.end() &&
         weigh_first_line({header, lines.end()}).of_header();
}

/// Whether the cells from `first` on are 0, 1, 2 ..., as pandas names the columns of a plain array.
bool counts_from_zero(const SampleLine& line, std::size_t first) {
  for (std::size_t column = first; column < line.cells.size(); ++column) {
    if (line.cells[column] != std::to_string(column - first)) return false;
  }
  return line.cells.size() >= 3;
}

bool starts_with_header(const std::string& path, Lines lines, const Evidence& evidence) {
  const SampleLine& line = lines[0];
  if (evidence.of_header() || (line.cells[0].empty() && counts_from_zero(line, 1))) return true;
  if (evidence.words > 0) {
    throw input_error(
        "{}, line {}, column {}: {} is not a number, and the line has too many numbers for a header. Correct "
        "the cell, or start the columns' names with a letter.",
        path, line.number, evidence.first_word + 1, in_quotes(line.cells[evidence.first_word]));
  }
  if (counts_from_zero(line, 0)) {
    throw input_error("{}, line {}: 0, 1, 2 ... could be a header or a row. Give the columns names.", path,
                      line.number);
  }
  return evidence.numbers == 0;
}

void check_quotes(const std::string& path, const SampleLine& line) {
  if (line.quote_problem != nullptr) {
    throw input_error("{}, line {}: {}.", path, line.number, line.quote_problem);
  }
}

}  // namespace

TableStart find_table(const std::string& path, Lines lines) {
  const Shape shape = usual_shape(lines);
  std::size_t first = 0;
  while (!shape.fits(lines[first]) || is_padded_title(lines.subspan(first), shape)) {
    if (std::ranges::count(lines[first].text, '"') % 2 != 0) check_quotes(path, lines[first]);
    ++first;
  }
  const SampleLine& start = lines[first];
  check_quotes(path, start);

  const Evidence evidence = weigh_first_line(lines.subspan(first));
  // Only above a clear header is a line a title. Otherwise it may be a header or a row of the wrong length.
  if (first > 0 && !evidence.of_header()) {
    throw input_error("{}, line {}: {}, but line {} has {}. Give every line the same number of cells.", path,
                      start.number, counted(std::ssize(start.cells), "cell"), lines[0].number,
                      lines[0].cells.size());
  }
  const std::size_t columns = std::max({shape.filled, extent(start), std::size_t{1}});
  return {first, starts_with_header(path, lines.subspan(first), evidence), columns, shape.width - columns};
}

}  // namespace wearcast::io
