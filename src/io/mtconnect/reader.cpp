#include <algorithm>
#include <array>
#include <set>

#include "dialect/sample.hpp"
#include "mtconnect/adapter_lines.hpp"
#include "mtconnect/format.hpp"
#include "wearcast/core/names.hpp"

namespace wearcast::io {
namespace {

/// Places from which to read on, found in one pass over the file.
struct AdapterIndex {
  static constexpr std::int64_t kReadingsApart = 1024;

  explicit AdapterIndex(const Source& source)
      : positions{{.byte = source.dialect.first_byte, .lines = source.dialect.first_line - 1}} {
    AdapterLines lines(source, positions[0]);
    while (lines.next()) {
      count = {lines.position().readings, lines.lacked_line_ending() ? lines.position().lines : 0};
      if (count.rows >= positions.back().readings + kReadingsApart) positions.push_back(lines.position());
    }
  }

  std::vector<AdapterPosition> positions;
  RowCount count;
};

bool pivots_first_pair(const ReadOptions& options) {
  const std::vector<std::string>& pivot = options.pivot.empty() ? options.trained.pivot : options.pivot;
  std::vector<std::string> names = options.names.empty() ? options.trained.names : options.names;
  if (names.empty()) names = {"V1", "V2", "V3"};
  return names.size() == 3 && pivot.size() >= 2 && same_name(pivot[0], names[1]) &&
         same_name(pivot[1], names[2]) && !find_name(pivot, "V4") && !find_name(pivot, "V5");
}

/// The cells of the lines that start with a time, without the empty ones after the first pair.
std::vector<std::vector<std::string_view>> timed_lines(const Sample& sample) {
  std::vector<std::vector<std::string_view>> lines;
  std::vector<std::string_view> cells;
  for (const SampleLine& line : sample.lines) {
    if (line.text.starts_with('*')) continue;
    split_adapter_line(line.text, cells);
    const bool is_timed = cells.size() >= 3 && parse_timestamp(cells[0].substr(0, cells[0].find('@')));
    // That leaves a title or a header to the reader of tables.
    if (!is_timed && lines.empty()) break;
    if (!is_timed || cells[1].starts_with('@')) continue;
    while (cells.size() > 3 && cells.back().empty()) cells.pop_back();
    lines.push_back(cells);
  }
  return lines;
}

/// Whether the fourth cells are names, and not a column such as the unit or the quality.
bool has_further_pairs(const std::vector<std::vector<std::string_view>>& lines) {
  const auto is_number = [](std::string_view text) {
    return parse_cell(text, Decimal::point).type == CellType::number ||
           parse_cell(text, Decimal::comma).type == CellType::number;
  };
  std::set<std::string_view> names;
  for (const auto& cells : lines) names.insert(cells[1]);
  return std::ranges::any_of(lines, [&](const auto& cells) {
    return cells.size() >= 5 && !is_number(cells[3]) && (names.contains(cells[3]) || is_number(cells[4]));
  });
}

}  // namespace

bool is_adapter_log(FileStart& file) {
  const ReadOptions& options = file.options;
  if (!pivots_first_pair(options) || options.separator.value_or('|') != '|' ||
      options.header > Header::absent)
    return false;
  const Sample* sample = text_sample(file);
  if (sample == nullptr) return false;
  const auto lines = timed_lines(*sample);
  const auto single_pairs = std::ranges::count(lines, 3, [](const auto& cells) { return std::ssize(cells); });
  const auto unpaired = std::ranges::count_if(lines, [](const auto& cells) { return cells.size() % 2 == 0; });
  return 2 * unpaired < std::ssize(lines) && (single_pairs > 0 || has_further_pairs(lines));
}

Source inspect_adapter_log(FileStart& file) {
  const Sample& sample = *file.sample;
  Source source{.path = file.path, .names = {"", "", ""}, .description = "MTConnect adapter's log"};
  source.coding = sample.coding;
  Dialect& dialect = source.dialect;
  dialect.separator = '|';
  dialect.first_byte = sample.lines[0].first_byte;
  dialect.first_line = sample.lines[0].number;
  if (file.options.decimal_mark) {
    dialect.notation = notation_with(*file.options.decimal_mark, false);
    return source;
  }
  // The protocol has points, but some adapters follow their computer's locale.
  std::set<Decimal> marks;
  for (const auto& cells : timed_lines(sample)) {
    for (const std::string_view cell : cells) marks.insert(notation_of(cell).decimal);
  }
  if (marks.contains(Decimal::comma) && !marks.contains(Decimal::point)) dialect.notation = {Decimal::comma};
  return source;
}

RowCount count_adapter_readings(const Source& source) { return source.opened<AdapterIndex>(source).count; }

RowNotes read_adapter_log(const RowRequest& request) {
  const Source& source = request.source;
  const std::vector<AdapterPosition>& positions = source.opened<AdapterIndex>(source).positions;
  AdapterLines lines(
      source, *std::prev(std::ranges::upper_bound(positions, request.first, {}, &AdapterPosition::readings)));
  RowNotes notes;
  const std::int64_t end = request.first + static_cast<std::int64_t>(request.in_share.count);
  for (std::int64_t row = lines.position().readings; row < end;) {
    if (!lines.next()) throw changed_file_error(source.path);
    for (const auto& [name, value] : lines.readings()) {
      if (row >= request.first && row < end) {
        notes.add_row(row, lines.position().lines);
        const std::array cells{lines.time(), name, value};
        const std::size_t place = request.in_share.first + static_cast<std::size_t>(row - request.first);
        for (const WantedColumn& column : request.columns)
          column.builder->set_cell(place, cells[column.position], source.index.notation);
      }
      ++row;
    }
  }
  return notes;
}

}  // namespace wearcast::io
