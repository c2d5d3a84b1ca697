#include "dialect/sample.hpp"

#include "text/line_reader.hpp"
#include "text/rows.hpp"
#include "wearcast/core/names.hpp"
#include "wearcast/io/cell_cursor.hpp"

namespace wearcast::io {
namespace {

using namespace std::string_view_literals;

constexpr std::pair<std::string_view, std::string_view> kByteOrderMarks[] = {{kByteOrderMark, ""},
                                                                             {"\xFF\xFE\0\0"sv, "UTF-32LE"},
                                                                             {"\0\0\xFE\xFF"sv, "UTF-32BE"},
                                                                             {"\xFF\xFE", "UTF-16LE"},
                                                                             {"\xFE\xFF", "UTF-16BE"}};

std::string_view encoding_of(const FileStart& file) {
  for (const auto& [mark, encoding] : kByteOrderMarks) {
    if (file.bytes.starts_with(mark)) return encoding;
  }
  return file.options.encoding;
}

/// "#7" is more likely a tool than a comment, and #N/A is a gap.
bool is_comment(std::string_view line) {
  return line.starts_with('#') && count_digits(line.substr(1)) == 0 && !line.starts_with("#N/A");
}

std::optional<char> stated_separator(std::string_view line) {
  if (line.size() > 2 && line.starts_with('"') && line.ends_with('"')) line = line.substr(1, line.size() - 2);
  if (line.size() == 5 && lower_case(line).starts_with("sep=") && line[4] != '"') return line[4];
  return std::nullopt;
}

}  // namespace

const Sample* text_sample(FileStart& file) {
  if (file.sample) return file.sample.get();
  const Coding coding{file.gzip, std::string(encoding_of(file))};
  const std::string text = coding.encoding.empty() ? file.bytes : first_bytes(file.path, coding);
  if (text.find('\0') != std::string::npos) return nullptr;
  const std::int64_t first_byte = text.starts_with(kByteOrderMark) ? std::ssize(kByteOrderMark) : 0;
  file.sample = std::make_shared<Sample>(read_sample(file.path, coding, first_byte, file.options));
  return file.sample.get();
}

bool is_enough_sample(std::size_t lines, std::size_t bytes) {
  constexpr std::size_t kMostLines = 1000;
  constexpr std::size_t kEnoughBytes = 1 << 17;
  return lines >= kMostLines || bytes > (lines >= kLeastSampleLines ? kEnoughBytes : 2 * kLongestLine);
}

Sample read_sample(const std::string& path, const Coding& coding, std::int64_t first_byte,
                   const ReadOptions& options) {
  const std::int64_t skip = options.skip.value_or(0);
  Sample sample{coding, first_byte};
  LineReader reader(path, coding, first_byte, first_byte);
  std::size_t bytes = 0;
  for (std::int64_t number = 1; !is_enough_sample(sample.lines.size(), bytes); ++number) {
    const std::int64_t offset = reader.offset();
    const auto line = reader.next();
    if (reader.met_overlong_line()) throw overlong_line_error(path, number);
    if (!line && number - 1 <= skip && skip > 0)
      throw input_error("{} has {}, so [[skip {}]] leaves none.", path, counted(number - 1, "line"), skip);
    sample.is_whole = !line;
    if (!line) break;
    if (number <= skip || trim(*line).empty()) continue;
    SampleLine kept{number, offset, number + 1, reader.offset(), std::string(*line)};
    if (sample.lines.empty() && is_comment(*line) &&
        (options.header != Header::absent || line->starts_with("# "))) {
      // Only the last two comments can hold names and units.
      if (sample.comments.size() == 2) sample.comments.erase(sample.comments.begin());
      kept.text.erase(0, 1);
      sample.comments.push_back(std::move(kept));
    } else if (sample.lines.empty() && stated_separator(*line)) {
      sample.stated_separator = stated_separator(*line);
    } else {
      bytes += line->size();
      sample.lines.push_back(std::move(kept));
    }
  }
  return sample;
}

std::vector<SampleLine> Sample::split(char separator) const {
  std::vector<SampleLine> rows;
  bool inside = false;
  for (const SampleLine& line : lines) {
    if (inside) {
      SampleLine& row = rows.back();
      row.text.append(static_cast<std::size_t>(line.end_number - row.end_number), '\n').append(line.text);
      row.end_number = line.end_number;
      row.end_byte = line.end_byte;
    } else if (is_empty_line(line.text, separator) || is_comment_among_rows(line.text, separator)) {
      continue;
    } else {
      rows.push_back(line);
    }
    inside = ends_inside_quotes(line.text, inside, separator);
  }
  if (inside && !is_whole && rows.size() > 1) rows.pop_back();
  for (SampleLine& row : rows) split_line(row, separator);
  return rows;
}

void split_line(SampleLine& line, char separator) {
  CellCursor cursor(line.text, separator);
  while (!cursor.done() && line.cells.size() < kMostColumns + 2) {
    const bool quoted = cursor.rest().starts_with('"');
    const std::string& cell = line.cells.emplace_back(cursor.take());
    line.has_stray_quote = line.has_stray_quote || (!quoted && cell.find('"') != std::string::npos);
  }
  line.quote_problem = cursor.quote_problem();
  line.has_stray_quote = line.has_stray_quote || line.quote_problem != nullptr;
}

}  // namespace wearcast::io
