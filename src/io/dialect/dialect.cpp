#include <algorithm>
#include <exception>
#include <map>

#include "dialect/dialect.hpp"
#include "text/format.hpp"
#include "wearcast/core/names.hpp"

namespace wearcast::io {
namespace {

/// A logger writes each number with the same digits, so fewer in the last line show a cut.
std::size_t find_last_decimals(Lines rows) {
  constexpr std::size_t kLeastRows = 10;
  if (rows.size() <= kLeastRows) return 0;
  const std::size_t decimals = count_decimals(rows[0].cells.back());
  const auto agrees = [&](const SampleLine& row) { return count_decimals(row.cells.back()) == decimals; };
  return std::ranges::all_of(rows.first(rows.size() - 1), agrees) ? decimals : 0;
}

/// NumPy writes the header as a comment.
std::optional<SampleLine> header_among(std::vector<SampleLine> comments, char separator,
                                       std::size_t columns) {
  const auto is_name = [](const std::string& cell) {
    return cell.empty() || parse_cell(cell, Decimal::unsettled).type == CellType::word;
  };
  std::optional<SampleLine> header;
  for (SampleLine& line : comments) {
    split_line(line, separator);
    if (header && has_mostly_units(line.cells)) break;
    header.reset();
    if (line.cells.size() == columns && std::ranges::all_of(line.cells, is_name)) header = line;
  }
  return header;
}

/// Tools may be called #T1, so a comment could be a row.
void check_no_row_among(const std::vector<SampleLine>& comments, const Source& source, std::size_t columns) {
  if (comments.empty() || comments.back().text.starts_with(' ')) return;
  SampleLine line = comments.back();
  split_line(line, source.dialect.separator);
  if (columns == 1 || line.cells.size() != columns ||
      parse_cell(line.cells.back(), Decimal::unsettled).type != CellType::number)
    return;
  throw input_error(
      "{}, line {}: it starts with # and could be a comment or a row. Add [[skip {}]] for a comment, or "
      "[[header no]] for a row.",
      source.path, line.number, line.number);
}

void hide_gaps(std::vector<SampleLine>& lines, const std::vector<std::string>& missing) {
  for (const std::string& entry : missing) {
    const std::string word = parse_gap_mark(entry).mark;
    if (word.empty()) continue;
    for (SampleLine& line : lines) {
      std::ranges::replace_if(
          line.cells, [&](const std::string& cell) { return same_name(cell, word); }, "NA");
    }
  }
}

std::string separator_name(char separator) {
  const std::map<char, std::string> names{
      {',', "commas"}, {';', "semicolons"}, {'\t', "tabs"}, {' ', "spaces"}};
  return names.contains(separator) ? names.at(separator) : in_quotes({&separator, 1});
}

void set_heading(Source& source, Lines heading) {
  source.names = heading[0].cells;
  source.dialect.header_line = heading[0].number;
  source.description += fmt::format(", header in line {}", heading[0].number);
  for (const SampleLine& line : heading) {
    // In one column, a line like the header may be a value.
    if (line.cells.size() > 1) source.heading.push_back(line.text);
  }
  if (heading.size() == 1) return;
  for (const std::string& cell : heading[1].cells) source.units.emplace_back(without_brackets(cell));
  source.dialect.units_line = heading[1].number;
  source.description += fmt::format(", units in line {}", heading[1].number);
}

Source describe(Source source, const Sample& sample, std::vector<SampleLine>& lines, char separator,
                const ReadOptions& options) {
  if (lines.empty()) throw input_error("{} has no header and no rows.", source.path);
  source.dialect.separator = separator;
  if (options.header != Header::absent) name_row_names(source, lines);
  find_heading(source, lines, sample.comments, options);
  source.description.insert(
      0, source.names.size() == 1 ? "text" : "text separated by " + separator_name(separator));
  return source;
}

Source find_dialect(const std::string& path, const Sample& sample, const ReadOptions& options) {
  std::exception_ptr first_error;
  for (const char separator : possible_separators(path, sample, options)) {
    std::vector<SampleLine> lines = sample.split(separator);
    Source source;
    try {
      source = describe({.path = path, .coding = sample.coding}, sample, lines, separator, options);
    } catch (const Error&) {
      if (!first_error) first_error = std::current_exception();
      continue;
    }
    std::erase_if(lines, [&](const SampleLine& line) { return line.number < source.dialect.first_line; });
    // The names say which columns hold text.
    give_names(source, options);
    source.dialect.notation = find_notation(source, lines, options);
    return source;
  }
  std::rethrow_exception(first_error);
}

}  // namespace

void find_heading(Source& source, std::vector<SampleLine>& lines, const std::vector<SampleLine>& comments,
                  const ReadOptions& options) {
  hide_gaps(lines, options.missing);
  // The header may be the last comment, and then all of these are rows.
  const std::size_t width = lines.back().cells.size();
  const auto comment = options.header == Header::absent
                           ? std::nullopt
                           : header_among(comments, source.dialect.separator, width);
  const bool may_lack_header = comment && options.header && options.skip.value_or(0) < comment->number;
  std::optional<Header> stated = may_lack_header ? std::nullopt : options.header;
  // Below a header in a comment, even unusual numbers are a row.
  if (comment && !stated && sign_of_numeric_names(lines) != nullptr) stated = Header::absent;
  const TableStart start = find_table(source.path, lines, stated);
  check_column_count(fmt::format("{}, line {}", source.path, lines[start.line].number), start.columns);

  const Lines rows = Lines(lines).subspan(start.first_row());
  Dialect& dialect = source.dialect;
  dialect.spare_cells = start.spare_cells;
  dialect.last_decimals = find_last_decimals(rows);
  if (start.header != Header::absent) {
    const Lines heading = Lines(lines).subspan(start.line, start.first_row() - start.line);
    set_heading(source, heading);
    dialect.first_byte = heading.back().end_byte;
    dialect.first_line = heading.back().end_number;
  } else {
    if (!options.header) check_no_row_among(comments, source, start.columns);
    dialect.first_byte = rows[0].first_byte;
    dialect.first_line = rows[0].number;
    if (comment) {
      set_heading(source, {&*comment, 1});
    } else {
      source.description += ", no header";
    }
  }
  source.names.resize(start.columns);
  if (!source.units.empty()) source.units.resize(start.columns);
}

bool is_text_file(FileStart& file) { return text_sample(file) != nullptr; }

Source inspect_delimited(FileStart& file) {
  const Sample& sample = *file.sample;
  if (has_escaped_quotes(sample)) {
    const Coding coding{.gzip = file.gzip, .encoding = sample.coding.encoding, .escapes_quotes = true};
    return find_dialect(file.path, read_sample(file.path, coding, sample.first_byte, file.options),
                        file.options);
  }
  if (!has_split_numbers(file.path, sample, file.options))
    return find_dialect(file.path, sample, file.options);
  ReadOptions joined = file.options;
  joined.separator = ',';
  joined.decimal_mark = '.';
  const Coding coding{file.gzip, sample.coding.encoding, true};
  return find_dialect(file.path, read_sample(file.path, coding, sample.first_byte, joined), joined);
}

}  // namespace wearcast::io
