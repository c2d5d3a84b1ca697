#include <algorithm>
#include <utility>

#include "cells/typed_cells.hpp"
#include "dialect/sample.hpp"
#include "lvm/format.hpp"
#include "lvm/segments.hpp"
#include "text/row_parser.hpp"
#include "wearcast/core/names.hpp"

namespace wearcast::io {
namespace {

// These columns come after the channels, and only when they are asked for, so that files with and without
// comments have the same columns. A source's `places` lists those that it has.
constexpr const char* kLvmComment = "Comment";
constexpr const char* kLvmSegment = "Segment";

bool is_asked_for(const ReadOptions& options, const char* name) {
  return find_name(options.text, name) || find_name(options.trained.text, name);
}

/// The columns that have a cell in each line.
std::size_t lvm_width(const Source& source) { return source.names.size() - source.places.size(); }

/// All that follows a row's values. It has no quotes around it.
std::string_view comment_in(std::string_view row, const Source& source) {
  const char separator = source.dialect.separator;
  for (std::size_t cell = lvm_width(source); cell > 0; --cell) {
    const std::size_t end = row.find(separator);
    if (end == std::string_view::npos) return {};
    row.remove_prefix(end + 1);
  }
  return trim(row.substr(0, row.find_last_not_of(separator) + 1));
}

/// Places from which to read on, found in one pass over the file.
struct LvmIndex {
  static constexpr std::int64_t kRowsApart = 1024;

  explicit LvmIndex(const Source& source) : positions{{.byte = source.dialect.first_byte}} {
    const bool drops_comments = source.dialect.has_comments && !find_name(source.places, kLvmComment);
    std::string remark;
    LvmRows rows(source, positions[0]);
    while (const auto row = rows.next()) {
      count.rows = rows.position().rows;
      count.open_line = rows.lacked_line_ending() ? rows.position().lines : 0;
      if (count.rows % kRowsApart == 0) positions.push_back(rows.position());
      if (!drops_comments || !remark.empty() || comment_in(*row, source).empty()) continue;
      remark =
          message(" left out the comments, such as {} in line {}. [[text Comment]] reads them as a column.",
                  in_quotes(comment_in(*row, source)), rows.position().lines);
    }
    if (rows.position().segments > 1 && !find_name(source.names, kLvmSegment)) {
      remark += message(
          " {} rows of several segments follow each other. [[text Segment]] adds their numbers as a column.",
          remark.empty() ? "the" : "The");
    }
    if (!remark.empty()) count.remark = source.path + ':' + remark;
  }

  std::vector<LvmPosition> positions;
  RowCount count;
};

/// It follows the signature, if any does.
char lvm_separator(const Sample& sample) {
  const std::string_view rest = std::string_view(sample.lines[0].text).substr(kLvmSignature.size());
  if (!rest.empty() && rest[0] != ' ') return rest[0];
  constexpr std::string_view kTag = "Separator";
  for (const SampleLine& line : sample.lines) {
    if (line.text.starts_with(kTag) && line.text.size() > kTag.size()) return line.text[kTag.size()];
  }
  return '\t';
}

/// Files of version 1 do not state it, but their headers have numbers.
char lvm_decimal_mark(LvmRows& rows) {
  const std::string shown = rows.value("Decimal_Separator") + rows.value("X0");
  return shown.find(',') == std::string::npos ? '.' : ',';
}

}  // namespace

bool is_lvm(FileStart& file) {
  const Sample* sample = text_sample(file);
  if (sample == nullptr || sample->lines.size() < 2 || sample->lines[0].number != 1) return false;
  // A plain table may have those words in its title.
  const auto ends_header = [](const SampleLine& line) {
    return line.text.starts_with("***End_of_Header***");
  };
  return sample->lines[0].text.starts_with(kLvmSignature) && std::ranges::any_of(sample->lines, ends_header);
}

Source inspect_lvm(FileStart& file) {
  Source source{.path = file.path, .description = "LabVIEW measurement", .coding = file.sample->coding};
  Dialect& dialect = source.dialect;
  dialect.separator = lvm_separator(*file.sample);
  if (std::string_view("\t,;|").find(dialect.separator) == std::string_view::npos)
    throw input_error("{}: its separator is not a tab, a comma, a semicolon or |. Save it with tabs.",
                      file.path);
  const auto states_comma = [](const SampleLine& line) {
    return line.text.starts_with("Decimal_Separator,,");
  };
  if (std::ranges::any_of(file.sample->lines, states_comma)) {
    throw input_error(
        "{}: commas are both the separator and the decimal mark, so its cells cannot be told apart. Save it "
        "with tabs.",
        file.path);
  }
  dialect.first_byte = file.sample->first_byte;
  LvmRows rows(source, {.byte = dialect.first_byte});
  // The first row comes after the headers.
  rows.next();
  const LvmTag names = rows.tag("X_Value");
  if (names.cells.empty()) throw damaged_file_error(file.path, "a LabVIEW measurement file");
  const char mark = file.options.decimal_mark.value_or(lvm_decimal_mark(rows));
  dialect.notation = notation_with(mark, false);
  dialect.header_line = names.line;
  dialect.lacks_first_column = rows.value("X_Columns") == "No";

  source.names.assign(names.cells.begin(),
                      names.cells.begin() + static_cast<std::ptrdiff_t>(extent(names.cells)));
  dialect.has_comments = source.names.back() == kLvmComment;
  if (dialect.has_comments) source.names.pop_back();
  dialect.spare_cells = names.cells.size() - source.names.size();
  check_column_count(file.path, source.names.size());
  for (std::size_t column = 1; column + 1 < source.names.size(); ++column) {
    if (source.names[column] == "X_Value") source.names[column] += '_' + source.names[column + 1];
  }
  dialect.units_line = rows.tag("Y_Unit_Label").line;
  source.units = rows.tag("Y_Unit_Label").cells;
  source.units.resize(source.names.size());
  source.units[0].clear();
  for (const char* name : {kLvmSegment, kLvmComment}) {
    if (!is_asked_for(file.options, name) || find_name(source.names, name)) continue;
    source.names.emplace_back(name);
    source.units.emplace_back();
    source.places.emplace_back(name);
  }
  source.heading = rows.heading();
  return source;
}

RowCount count_lvm_rows(const Source& source) { return source.opened<LvmIndex>(source).count; }

RowNotes read_lvm(const RowRequest& request) {
  const Source& source = request.source;
  const std::vector<LvmPosition>& positions = source.opened<LvmIndex>(source).positions;
  LvmRows rows(source,
               *std::prev(std::ranges::upper_bound(positions, request.first, {}, &LvmPosition::rows)));
  const auto next_row = [&] {
    const std::optional<std::string_view> text = rows.next();
    if (!text) throw changed_file_error(source.path);
    return *text;
  };
  while (rows.position().rows < request.first) next_row();

  const std::size_t width = lvm_width(source);
  Source channels = source;
  channels.names.resize(width);
  RowRequest written{channels, request.first, request.in_share};
  std::vector<ColumnBuilder*> x_columns;
  std::vector<WantedColumn> added;
  for (const WantedColumn& column : request.columns) {
    if (column.position == 0 && source.dialect.lacks_first_column) {
      x_columns.push_back(column.builder);
    } else {
      (column.position < width ? written.columns : added).push_back(column);
    }
  }
  RowParser parser(written);
  RowNotes notes;
  std::vector<double> x_values;
  for (std::size_t done = 0; done < request.in_share.count; ++done) {
    const std::string_view text = next_row();
    const std::size_t place = request.in_share.first + done;
    notes.add_row(rows.position().rows - 1, rows.position().lines);
    if (!x_columns.empty()) x_values.push_back(rows.x_value());
    for (const auto& [position, builder] : added) {
      builder->set_cell(place, source.places[position - width] == kLvmComment
                                   ? std::string(comment_in(text, source))
                                   : std::to_string(rows.position().segments));
    }
    if (!parser.parse(text, place) && !notes.fault)
      notes.fault = {place, parser.explain(text, rows.position().rows == source.rows)};
  }
  parser.finish(request.in_share.count);
  for (ColumnBuilder* builder : x_columns)
    set_typed_numbers(*builder, request.in_share, [&](std::size_t row) { return x_values[row]; });
  return notes;
}

}  // namespace wearcast::io
