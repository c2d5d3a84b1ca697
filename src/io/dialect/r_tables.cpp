// What sets the files of R's write.table apart from other delimited text.

#include "dialect/r_tables.hpp"

#include <algorithm>

#include "dialect/dialect.hpp"

namespace wearcast::io {
namespace {

bool has_sound_quotes(const Sample& sample) {
  return std::ranges::any_of(std::string_view(" \t,;|"), [&](char separator) {
    return std::ranges::none_of(sample.split(separator), &SampleLine::has_stray_quote);
  });
}

/// As R names the rows unless it is told otherwise.
bool count_from_one(Lines rows) {
  for (std::size_t row = 0; row < rows.size(); ++row) {
    if (rows[row].cells[0] != std::to_string(row + 1)) return false;
  }
  return rows.size() > 1;
}

}  // namespace

void double_escaped_quotes(std::span<char> line) {
  for (std::size_t at = 1; at < line.size(); ++at) {
    if (line[at] == '"' && line[at - 1] == '\\') line[at - 1] = '"';
  }
}

bool has_escaped_quotes(const Sample& sample) {
  const auto has_escape = [](const SampleLine& line) { return line.text.find("\\\"") != std::string::npos; };
  // "C:\" is a whole cell to other programs.
  if (std::ranges::none_of(sample.lines, has_escape) || has_sound_quotes(sample)) return false;
  Sample doubled = sample;
  for (SampleLine& line : doubled.lines) double_escaped_quotes(line.text);
  return has_sound_quotes(doubled);
}

void name_row_names(Source& source, std::vector<SampleLine>& lines) {
  std::vector<std::string>& names = lines[0].cells;
  const Lines rows = Lines(lines).subspan(1);
  const auto is_longer = [&](const SampleLine& line) { return line.cells.size() == names.size() + 1; };
  const auto is_filled = [](const SampleLine& line) { return !line.cells.back().empty(); };
  if (!std::ranges::all_of(rows, is_longer)) return;
  if (std::ranges::none_of(rows, is_filled)) {
    // Every line ends with a separator, so the header's last cell is no column without a name.
    const auto has_last_value = [&](const SampleLine& line) { return !line.cells[names.size() - 1].empty(); };
    if (names.size() < 3 || extent(names) + 1 != names.size() || !count_from_one(rows) ||
        std::ranges::none_of(rows, has_last_value))
      return;
    throw input_error(
        "{}, line {}: the header is one name short, and either the first column or the last may lack it. Add "
        "the name.",
        source.path, lines[0].number);
  }
  const char separator = source.dialect.separator;
  if (std::ranges::all_of(lines, [](const SampleLine& line) { return line.text.starts_with('"'); })) {
    // A lone name may be a title.
    if (names.size() == 1 && !count_from_one(rows)) return;
  } else if ((separator == ' ' || separator == '\t') && names.size() > 1 && has_only_words(names) &&
             !is_setting(lines[0]) && count_from_one(rows)) {
    source.remark = fmt::format(
        "{}, line {}: the header is one name short, so the rows' first cells (1, 2, ...) were taken as R's "
        "row names.",
        source.path, lines[0].number);
  } else {
    return;
  }
  names.insert(names.begin(), "");
}

}  // namespace wearcast::io
