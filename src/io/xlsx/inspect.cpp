// Choosing a workbook's sheet, and finding the table in its first rows.

#include <absl/strings/str_join.h>

#include <algorithm>
#include <optional>

#include "dialect/dialect.hpp"
#include "text/line_reader.hpp"
#include "wearcast/core/names.hpp"
#include "xlsx/format.hpp"
#include "xlsx/sheet.hpp"

namespace wearcast::io {
namespace {

/// The first rows of a sheet, as its export to a text file would have them.
struct SheetSample {
  std::string name;
  std::vector<SampleLine> lines;
  /// The same with nothing but the text cells, since only those can have a decimal comma.
  std::vector<SampleLine> texts;
  std::size_t rows_with_numbers = 0;
};

SheetSample sample_sheet(Workbook& book, const SheetName& sheet, std::int64_t skip) {
  constexpr std::size_t kMostCells = 200'000;
  SheetSample sample{sheet.name};
  std::size_t width = 0;
  std::size_t bytes = 0;
  SheetReader reader(book, sheet);
  while (!is_enough_sample(sample.lines.size(), bytes) && reader.next()) {
    if (reader.line() <= skip) continue;
    const std::size_t wider = std::max<std::size_t>(width, reader.cells().back().column + 1);
    if (sample.lines.size() >= kLeastSampleLines && sample.lines.size() * wider > kMostCells) break;
    width = wider;
    SampleLine line{
        .number = reader.line(), .end_number = reader.line() + 1, .cells = std::vector<std::string>(width)};
    SampleLine& texts = sample.texts.emplace_back(line);
    for (const SheetCell& cell : reader.cells()) {
      bytes += (line.cells[cell.column] = reader.spell(cell)).size();
      if (bytes > 3 * kLongestLine) throw overlong_line_error(book.archive().path(), line.number);
      if (cell.is_text()) texts.cells[cell.column] = reader.text(cell);
    }
    const auto is_number = [&](const SheetCell& cell) {
      return !cell.is_text() || parse_cell(reader.text(cell), Decimal::unsettled).type == CellType::number;
    };
    sample.rows_with_numbers += std::ranges::any_of(reader.cells(), is_number) ? 1 : 0;
    sample.lines.push_back(std::move(line));
  }
  for (std::size_t row = 0; row < sample.lines.size(); ++row) {
    sample.lines[row].cells.resize(width);
    sample.texts[row].cells.resize(width);
  }
  return sample;
}

std::string list_sheets(std::span<const SheetName> sheets) {
  std::vector<std::string> names;
  for (const SheetName& sheet : sheets)
    names.push_back(in_quotes(sheet.name) + (sheet.is_hidden ? " (hidden)" : ""));
  return list_names(names);
}

/// The one visible sheet with numbers, or with anything at all. Sets `remark` if it passes over others.
SheetSample sample_only_sheet(Workbook& book, std::int64_t skip, std::string& remark) {
  const std::string& path = book.archive().path();
  std::vector<SheetName> filled;
  std::optional<SheetSample> chosen;
  bool is_in_doubt = false;
  for (const SheetName& sheet : book.sheets()) {
    SheetSample sample = sheet.is_hidden ? SheetSample() : sample_sheet(book, sheet, skip);
    if (sample.lines.empty()) continue;
    filled.push_back(sheet);
    // Notes may have a date or a version in one line.
    const bool has_table = sample.rows_with_numbers > 1;
    const bool had_table = chosen && chosen->rows_with_numbers > 1;
    if (has_table || !had_table) is_in_doubt = chosen && has_table == had_table;
    if (has_table && had_table) break;
    if (has_table || !chosen) chosen = std::move(sample);
  }
  if (!chosen) {
    throw input_error("{} has no header and no rows{} in a visible sheet. It has {}.", path,
                      skip > 0 ? message(" after [[skip {}]]", skip) : "", list_sheets(book.sheets()));
  }
  if (is_in_doubt) {
    throw input_error("{} has {}: {}. Choose one with [[sheet]].", path,
                      counted(std::ssize(book.sheets()), "sheet"), list_sheets(book.sheets()));
  }
  std::erase_if(filled, [&](const SheetName& sheet) { return sheet.name == chosen->name; });
  if (!filled.empty()) {
    remark = message("{}: read the sheet {} and skipped {}. [[sheet]] chooses another.", path,
                     in_quotes(chosen->name), list_sheets(filled));
  }
  return *std::move(chosen);
}

SheetSample sample_wanted_sheet(Workbook& book, const ReadOptions& options, std::string& remark) {
  std::vector<std::string> names;
  for (const SheetName& sheet : book.sheets()) names.push_back(sheet.name);
  const std::string& path = book.archive().path();
  const std::string& wanted = options.sheet.empty() ? options.trained.sheet : options.sheet;
  const std::int64_t skip = options.skip.value_or(0);
  if (const auto position = wanted.empty() ? std::nullopt : find_name(names, wanted)) {
    SheetSample sample = sample_sheet(book, book.sheets()[*position], skip);
    if (sample.lines.empty())
      throw input_error("{} has no header and no rows in the sheet {}.", path, in_quotes(sample.name));
    return sample;
  }
  if (options.sheet.empty()) return sample_only_sheet(book, skip, remark);
  throw input_error("[[sheet]]: {} has no sheet {}. It has {}.", path, in_quotes(wanted),
                    list_sheets(book.sheets()));
}

/// The columns on the left that are empty in all lines.
std::size_t count_margin(Lines lines) {
  std::size_t margin = lines[0].cells.size() - 1;
  for (const SampleLine& line : lines) {
    const auto filled = std::ranges::find_if_not(line.cells, &std::string::empty);
    margin = std::min(margin, static_cast<std::size_t>(filled - line.cells.begin()));
  }
  return margin;
}

void drop_margin(std::vector<std::string>& cells, std::size_t margin) {
  cells.erase(cells.begin(), cells.begin() + static_cast<std::ptrdiff_t>(std::min(margin, cells.size())));
}

}  // namespace

Source inspect_xlsx(FileStart& file) {
  Workbook book(file.path);
  Source source{.path = file.path};
  SheetSample sample = sample_wanted_sheet(book, file.options, source.remark);
  source.datasets = {sample.name};
  source.description = "workbook, sheet " + in_quotes(sample.name);
  Dialect& dialect = source.dialect;
  dialect.separator = '\t';

  dialect.first_column = count_margin(sample.lines);
  for (SampleLine& line : sample.lines) {
    drop_margin(line.cells, dialect.first_column);
    line.text = absl::StrJoin(std::span(line.cells).first(extent(line.cells)), "\t");
  }
  find_heading(source, sample.lines, {}, file.options);
  // A title may reach further to either side than its table.
  const std::int64_t top = dialect.header_line > 0 ? dialect.header_line : dialect.first_line;
  std::erase_if(sample.lines, [&](const SampleLine& line) { return line.number < top; });
  std::size_t width = 0;
  for (const SampleLine& line : sample.lines) width = std::max(width, extent(line.cells));
  source.names.resize(width);
  if (!source.units.empty()) source.units.resize(width);
  const std::size_t indent = count_margin(sample.lines);
  drop_margin(source.names, indent);
  drop_margin(source.units, indent);
  for (std::string& line : source.heading) line.erase(0, indent);
  dialect.first_column += indent;

  give_names(source, file.options);
  std::erase_if(sample.texts, [&](const SampleLine& line) { return line.number < dialect.first_line; });
  for (SampleLine& line : sample.texts) drop_margin(line.cells, dialect.first_column);
  dialect.notation = find_notation(source, sample.texts, file.options);
  return source;
}

}  // namespace wearcast::io
