#include <algorithm>
#include <filesystem>
#include <optional>

#include "io/cell_cursor.hpp"
#include "io/header.hpp"
#include "io/input_file.hpp"
#include "io/libsvm.hpp"
#include "io/source.hpp"
#include "wearcast/core/error.hpp"
#include "wearcast/core/names.hpp"

namespace wearcast::io {
namespace {

/// The start of a file, from which its dialect is judged.
struct Sample {
  std::vector<SampleLine> lines;
  /// The last of the comments above `lines`, without its #.
  std::string comment;
  /// From Excel's sep= line.
  std::optional<char> stated_separator;
};

/// "#7" is more likely a tool than a comment.
bool is_comment(std::string_view line) { return line.starts_with('#') && count_digits(line.substr(1)) == 0; }

std::optional<char> stated_separator(std::string_view line) {
  if (line.size() > 2 && line.starts_with('"') && line.ends_with('"')) line = line.substr(1, line.size() - 2);
  if (line.size() == 5 && lower_case(line).starts_with("sep=")) return line[4];
  return std::nullopt;
}

Sample read_sample(const std::string& path, std::int64_t first_byte, std::int64_t skip) {
  constexpr std::size_t kMostLines = 1000;
  constexpr std::size_t kLeastLines = 20;
  constexpr std::int64_t kEnoughBytes = 1 << 17;
  Sample sample;
  LineReader reader(path, first_byte, first_byte);
  for (std::int64_t number = 1; sample.lines.size() < kMostLines; ++number) {
    const std::int64_t offset = reader.offset();
    if (offset > kEnoughBytes && sample.lines.size() >= kLeastLines) break;
    const auto line = reader.next();
    if (reader.met_overlong_line()) throw overlong_line_error(path, number);
    if (!line && number <= skip + 1 && skip > 0)
      throw input_error("{} has {}, so --skip {} leaves none.", path, counted(number - 1, "line"), skip);
    if (!line) break;
    if (number == 1 && line->find('\r') != std::string_view::npos && reader.lacked_line_ending()) {
      throw input_error("{}, line 1: lines end in a carriage return alone. Save it with LF or CRLF endings.",
                        path);
    }
    if (number <= skip || trim(*line).empty()) continue;
    if (sample.lines.empty() && is_comment(*line)) {
      sample.comment = line->substr(1);
    } else if (sample.lines.empty() && stated_separator(*line)) {
      sample.stated_separator = stated_separator(*line);
    } else {
      sample.lines.push_back({number, offset, reader.offset(), std::string(*line)});
    }
  }
  return sample;
}

std::vector<SampleLine> split_lines(std::span<const SampleLine> whole, char separator) {
  std::vector<SampleLine> lines;
  for (const SampleLine& original : whole) {
    if (is_empty_line(original.text, separator)) continue;
    SampleLine& line = lines.emplace_back(original);
    CellCursor cursor(original.text, separator);
    while (!cursor.done()) line.cells.emplace_back(cursor.take());
    line.quote_problem = cursor.quote_problem();
  }
  return lines;
}

bool splits_most_lines(std::span<const SampleLine> lines) {
  const auto is_split = [](const SampleLine& line) {
    // In "1, 2" the space is only padding.
    return line.cells.size() > 1 && !line.cells[0].ends_with(',') && !line.cells[0].ends_with(';');
  };
  return 2 * std::ranges::count_if(lines, is_split) > std::ssize(lines);
}

/// Likeliest first. A comma comes late because it may be a decimal mark, and after a space in "1,5 2,5".
std::string_view separators_to_try(const SampleLine& last) {
  const auto is_number = [](const std::string& cell) {
    return parse_cell(cell, Decimal::comma).type == CellType::number && !cell.starts_with(',');
  };
  return std::ranges::all_of(split_lines({&last, 1}, ' ')[0].cells, is_number) ? "\t; ,|" : "\t;,| ";
}

Decimal find_decimal_mark(std::span<const SampleLine> rows, char separator) {
  if (separator == ',') return Decimal::point;
  std::int64_t points = 0;
  std::int64_t commas = 0;
  for (const SampleLine& row : rows) {
    for (const std::string& cell : row.cells) {
      if (parse_cell(cell, Decimal::unsettled).type != CellType::number) continue;
      points += std::ranges::count(cell, '.');
      commas += std::ranges::count(cell, ',');
    }
  }
  if (commas > points) return Decimal::comma;
  // Semicolons come from the locales in which 1.500 may be a whole number.
  return points == 0 && separator == ';' ? Decimal::unsettled : Decimal::point;
}

/// NumPy writes the header as a comment.
std::vector<std::string> names_from_comment(const std::string& comment, char separator, std::size_t columns) {
  const SampleLine whole{.text = comment};
  const std::vector<SampleLine> lines = split_lines({&whole, 1}, separator);
  const auto is_name = [](const std::string& cell) {
    return cell.empty() || parse_cell(cell, Decimal::unsettled).type == CellType::word;
  };
  if (lines.empty() || lines[0].cells.size() != columns || !std::ranges::all_of(lines[0].cells, is_name))
    return {};
  return lines[0].cells;
}

std::int64_t size_of(const std::string& path) {
  std::error_code failure;
  const auto bytes = static_cast<std::int64_t>(std::filesystem::file_size(path, failure));
  if (failure) throw input_error("Cannot read {}: {}.", path, failure.message());
  return bytes;
}

std::optional<Source> describe_libsvm(const std::string& path, std::span<const SampleLine> lines) {
  std::vector<std::string_view> texts(lines.size());
  std::ranges::transform(lines, texts.begin(), &SampleLine::text);
  if (!looks_like_libsvm(texts)) return std::nullopt;
  return Source{.path = path,
                .names = {"label"},
                .format = Format::libsvm,
                .dialect = {.separator = ' ',
                            .first_byte = lines[0].first_byte,
                            .first_line = lines[0].number,
                            .end_byte = size_of(path)},
                .declared_text = {0}};
}

Source describe(const std::string& path, const Sample& sample, std::span<const SampleLine> lines,
                char separator) {
  if (lines.empty()) throw input_error("{} has no header and no rows.", path);
  const TableStart start = find_table(path, lines);
  const SampleLine& line = lines[start.line];
  Source source{.path = path};
  source.names = start.has_header ? line.cells : names_from_comment(sample.comment, separator, start.columns);
  source.names.resize(start.columns);
  source.declared_text.resize(start.columns);
  source.dialect = {.separator = separator,
                    .decimal = find_decimal_mark(lines.subspan(start.line + start.has_header), separator),
                    .spare_cells = start.spare_cells,
                    .first_byte = start.has_header ? line.end_byte : line.first_byte,
                    .first_line = line.number + start.has_header,
                    .end_byte = size_of(path)};
  return source;
}

}  // namespace

Source inspect_text(const std::string& path, std::int64_t first_byte, std::int64_t skip) {
  const Sample sample = read_sample(path, first_byte, skip);
  if (auto libsvm = describe_libsvm(path, sample.lines)) return std::move(*libsvm);
  if (!sample.stated_separator && !sample.lines.empty()) {
    std::optional<Error> first_doubt;
    for (const char separator : separators_to_try(sample.lines.back())) {
      const std::vector<SampleLine> lines = split_lines(sample.lines, separator);
      if (!splits_most_lines(lines)) continue;
      try {
        return describe(path, sample, lines, separator);
      } catch (const Error& doubt) {
        if (!first_doubt) first_doubt = doubt;
      }
    }
    if (first_doubt) throw Error(*first_doubt);
  }
  const char separator = sample.stated_separator.value_or(',');
  return describe(path, sample, split_lines(sample.lines, separator), separator);
}

}  // namespace wearcast::io
