
#include <algorithm>

#include "dialect/dialect.hpp"
#include "dialect/profile.hpp"
#include "dialect/split_numbers.hpp"
#include "wearcast/core/names.hpp"

namespace wearcast::io {
namespace {

/// Whether the cells from `first` on are 0, 1, 2 ..., as pandas names the columns of a plain array.
bool counts_from_zero(const SampleLine& line, std::size_t first) {
  for (std::size_t column = first; column < line.cells.size(); ++column) {
    if (line.cells[column] != std::to_string(column - first)) return false;
  }
  return line.cells.size() >= 3;
}

/// Whether a row has more cells than there are names above it, and some look like the halves of a number.
bool may_have_split_numbers(const SampleLine& row, const SampleLine& above) {
  std::string text = row.text;
  return above.cells.size() > 1 && above.cells.size() < row.cells.size() && has_only_words(above.cells) &&
         !is_setting(above) && std::ranges::none_of(row.cells, count_decimals) &&
         join_split_numbers(text) + above.cells.size() >= row.cells.size();
}

class HeaderSearch {
 public:
  HeaderSearch(const std::string& path, Lines lines) : path_(path), lines_(lines), profile_(lines) {}

  TableStart detect() const {
    if (!profile_.has_values()) return in_text_table();
    std::vector<std::size_t> name_lines = lines_of_names();
    if (name_lines.empty()) return without_names();
    const std::size_t last = name_lines.back();
    const bool has_units = name_lines.size() > 1 && name_lines[name_lines.size() - 2] == last - 1 &&
                           (!follows_gap(last) || profile_.count_cells(lines_[last]).units > 1) &&
                           reaches_as_far(last - 1, last) &&
                           profile_.count_cells(lines_[last]).suggest_units();
    if (has_units) name_lines.pop_back();
    const std::size_t header = name_lines.back();
    const std::size_t words = profile_.count_cells(lines_[header]).words;
    const auto rival = std::ranges::find_if(name_lines, [&](std::size_t line) {
      return reaches_as_far(line, header) ||
             (profile_.is_mostly_filled(lines_[line]) && profile_.count_cells(lines_[line]).words >= words);
    });
    // A single word among other cells may as well be a bad cell in the first row.
    const bool is_set_apart = follows_gap(header) && (words > 1 || profile_.filled() == 1);
    if (*rival != header && !is_set_apart) throw two_headers_error(*rival, header);
    // A spreadsheet fills a title's line up with separators.
    if (extent(lines_[header].cells) == 1 && profile_.filled() > (follows_gap(header + 1) ? 1 : 2)) {
      throw input_error(
          "{}, line {}: {} is the only name. Add [[skip {}]] if it is a title, or [[header yes]] if it is "
          "the header.",
          path_, lines_[header].number, in_quotes(lines_[header].cells[0]), lines_[header].number);
    }
    return start_at(header, has_units || is_underlined(header) ? Header::names_and_units : Header::names);
  }

  /// Skips titles only where the header is obvious.
  TableStart as_stated(Header stated) const {
    if (stated == Header::absent) return start_at(0, stated);
    const std::vector<std::size_t> name_lines = lines_of_names();
    const auto first = std::ranges::find_if(
        name_lines, [&](std::size_t line) { return reaches_as_far(line, name_lines.back()); });
    const std::size_t header = first == name_lines.end() ? 0 : *first;
    if (!profile_.fits(lines_[header])) throw width_error();
    TableStart start = start_at(header, header + 1 < lines_.size() ? stated : Header::names);
    // Some loggers add a line on how each column was sampled.
    if (start.header == Header::names_and_units && start.first_row() < lines_.size()) {
      const CellCounts next = profile_.count_cells(lines_[start.first_row()]);
      start.has_second_units = next.words > 0 && next.values + next.texts == 0;
    }
    return start;
  }

  /// Whether the first line with words above the columns of values is their names.
  bool has_names() const {
    const std::vector<std::size_t> name_lines = lines_of_names();
    return !name_lines.empty() && (name_lines.size() > 1 || !has_mostly_units(lines_[name_lines[0]].cells));
  }

 private:
  /// The lines above the first clear row that have words where the rows have values.
  std::vector<std::size_t> lines_of_names() const {
    std::vector<std::size_t> name_lines;
    // A line of a preamble may hold a date or a number, and look like a row that ends in gaps.
    constexpr int kMostShortRows = 50;
    int short_rows = 0;
    bool has_full_header = false;
    for (std::size_t line = 0; line < lines_.size(); ++line) {
      if (!profile_.fits(lines_[line])) continue;
      const CellCounts counts = profile_.count_cells(lines_[line]);
      const bool is_full = extent(lines_[line].cells) >= profile_.filled();
      if (counts.suggest_row() && (is_full || has_full_header || ++short_rows > kMostShortRows)) break;
      // Below short rows, a single word may as well be a bad cell.
      if (!counts.suggest_header() || (short_rows > 0 && counts.words < 2)) continue;
      name_lines.push_back(line);
      has_full_header = has_full_header || is_full;
    }
    return name_lines;
  }

  /// Dashes below the names are a rule, or say that no column has a unit.
  bool is_underlined(std::size_t line) const {
    return line + 1 < lines_.size() && lines_[line + 1].cells.size() > 1 &&
           extent(lines_[line + 1].cells) > 0 && std::ranges::all_of(lines_[line + 1].cells, is_dashes);
  }

  bool reaches_as_far(std::size_t line, std::size_t other) const {
    return extent(lines_[line].cells) >= std::min(extent(lines_[other].cells), profile_.filled());
  }

  /// Whether there are empty lines above the line, but not below it.
  bool follows_gap(std::size_t line) const {
    const auto has_gap_above = [&](std::size_t one) {
      return one > 0 && one < lines_.size() && lines_[one].number > lines_[one - 1].end_number;
    };
    return has_gap_above(line) && !has_gap_above(line + 1);
  }

  TableStart in_text_table() const {
    std::size_t header = 0;
    while (header + 1 < lines_.size() && extent(lines_[header].cells) <= 1 &&
           !profile_.is_mostly_filled(lines_[header]))
      ++header;
    if (!profile_.fits(lines_[header])) throw width_error();
    return start_at(header, Header::names);
  }

  TableStart without_names() const {
    const SampleLine& line = lines_[0];
    // Only above a clear header is a line a title. Otherwise it may be a header or a row of the wrong length.
    if (!profile_.fits(line)) throw width_error();
    if (line.cells[0].empty() && counts_from_zero(line, 1)) return start_at(0, Header::names);
    const CellCounts counts = profile_.count_cells(line);
    const std::string choice = message("Add [[header yes]] or [[header no]]");
    if (counts.words > 0) {
      throw input_error(
          "{}, line {}, column {}: {} is not a number, and the line has too many numbers for a header. "
          "Correct the cell, or add [[header yes]] if it is the header, or [[skip]] if the table starts "
          "further down.",
          path_, line.number, counts.first_word + 1, in_quotes(line.cells[counts.first_word]));
    }
    if (counts_from_zero(line, 0))
      throw input_error("{}, line {}: 0, 1, 2 ... could be a header or a row. {}.", path_, line.number,
                        choice);
    if (counts.values == 0 && counts.texts > 0) {
      throw input_error(
          "{}, line {}: it has no numbers, and no names for them. Add [[skip {}]] if it is a title, [[header "
          "yes]] if it is the header, or [[header no]] if it is a row.",
          path_, line.number, line.number);
    }
    if (const char* sign = sign_of_numeric_names(lines_))
      throw input_error("{}, line {}: {} could be a header or a row. {}.", path_, line.number, sign, choice);
    return start_at(0, Header::absent);
  }

  TableStart start_at(std::size_t line, Header header) const {
    // An open quote in a title may have swallowed the header.
    for (std::size_t above = 0; above < line; ++above) {
      if (lines_[above].end_number > lines_[above].number + 1) check_quotes(lines_[above]);
    }
    check_quotes(lines_[line]);
    const std::size_t columns =
        std::max({profile_.filled(), std::min(extent(lines_[line].cells), profile_.width()), std::size_t{1}});
    return {line, header, columns, profile_.width() - columns};
  }

  void check_quotes(const SampleLine& line) const {
    if (line.quote_problem != nullptr)
      throw input_error("{}, line {}: {}.", path_, line.number, line.quote_problem);
  }

  Error width_error() const {
    check_quotes(lines_[0]);
    auto first =
        std::ranges::find_if(lines_, [&](auto& line) { return profile_.fits(line) && !is_setting(line); });
    if (first == lines_.end())
      first = std::ranges::find_if(lines_, [&](auto& line) { return profile_.fits(line); });
    const SampleLine& row = *first;
    if (first != lines_.begin() && may_have_split_numbers(row, *(first - 1))) {
      // Skipping the names would hide the fault, and give columns of half numbers.
      return input_error(
          "{}, line {}: {}, but line {} has {}. If commas are its decimal marks too, the cells cannot be "
          "told apart: export the file with another separator. Otherwise give each column a name in line {}, "
          "or remove that line.",
          path_, row.number, counted(std::ssize(row.cells), "cell"), (first - 1)->number,
          (first - 1)->cells.size(), (first - 1)->number);
    }
    const bool may_have_row_names = first == lines_.begin() + 1 && lines_[0].cells.size() > 1 &&
                                    row.cells.size() == lines_[0].cells.size() + 1;
    return input_error(
        "{}, line {}: {}, but line {} has {}. If the table starts here, add [[skip {}]]. Otherwise give "
        "every line the same number of cells, or name the [[separator]].{}",
        path_, row.number, counted(std::ssize(row.cells), "cell"), lines_[0].number, lines_[0].cells.size(),
        row.number - 1, may_have_row_names ? " In R's write.table, use row.names = FALSE." : "");
  }

  Error two_headers_error(std::size_t upper, std::size_t lower) const {
    const SampleLine& line = lines_[lower];
    const std::size_t column = profile_.count_cells(line).first_word;
    const std::vector<std::string>& names = lines_[upper].cells;
    return input_error(
        "{}, line {}, column {}: {} is not a number. Correct it, or add [[header units]] if the line holds "
        "units, [[skip {}]] if it is the header, or [[header yes]] if it is a row.",
        path_, line.number, in_quotes(column < names.size() ? names[column] : ""),
        in_quotes(line.cells[column]), line.number - 1);
  }

  const std::string& path_;
  Lines lines_;
  RowProfile profile_;
};

/// How many lines make up a preamble of settings above the names. One of them may have as many cells as the
/// table, as "Date:,Monday, March 4, 2024" has four.
std::size_t count_preamble(const std::string& path, Lines lines) {
  if (std::ranges::none_of(lines, is_setting) || std::ranges::all_of(lines, is_setting)) return 0;
  std::vector<SampleLine> others;
  std::ranges::remove_copy_if(lines, std::back_inserter(others), is_setting);
  const RowProfile profile(others);
  std::size_t preamble = 0;
  for (std::size_t line = 0; line < lines.size(); ++line) {
    if (is_setting(lines[line])) {
      preamble = line + 1;
    } else if (profile.fits(lines[line]) && extent(lines[line].cells) >= profile.filled() &&
               (profile.filled() > 2 || profile.count_cells(lines[line]).suggest_row())) {
      // Two words may be a program and its version, but more start the table.
      break;
    }
  }
  return preamble < lines.size() && HeaderSearch(path, lines.subspan(preamble)).has_names() ? preamble : 0;
}

}  // namespace

TableStart find_table(const std::string& path, Lines lines, std::optional<Header> stated) {
  const std::size_t preamble = stated == Header::absent ? 0 : count_preamble(path, lines);
  const HeaderSearch search(path, lines.subspan(preamble));
  TableStart start = stated ? search.as_stated(*stated) : search.detect();
  start.line += preamble;
  return start;
}

bool is_setting(const SampleLine& line) {
  const std::string& key = line.cells[0];
  return (key.ends_with(':') || key.ends_with('=')) && !is_dashes(key);
}

}  // namespace wearcast::io
