#include <algorithm>
#include <utility>

#include "cells/typed_cells.hpp"
#include "dialect/sample.hpp"
#include "lvm/format.hpp"
#include "lvm/segments.hpp"
#include "text/row_parser.hpp"

namespace wearcast::io {
namespace {

/// Places from which to read on, found in one pass over the file.
struct LvmIndex {
  static constexpr std::int64_t kRowsApart = 1024;

  explicit LvmIndex(const Source& source) : positions{{.byte = source.dialect.first_byte}} {
    LvmRows rows(source, positions[0]);
    while (rows.next()) {
      count = {rows.position().rows, rows.lacked_line_ending() ? rows.position().lines : 0};
      if (count.rows % kRowsApart == 0) positions.push_back(rows.position());
    }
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
  dialect.has_comments = source.names.back() == "Comment";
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

  const auto is_computed = [&](const WantedColumn& column) {
    return column.position == 0 && source.dialect.lacks_first_column;
  };
  RowRequest written = request;
  const bool needs_x = std::erase_if(written.columns, is_computed) > 0;
  RowParser parser(written);
  RowNotes notes;
  std::vector<double> x_values;
  for (std::size_t done = 0; done < request.in_share.count; ++done) {
    const std::string_view text = next_row();
    const std::size_t place = request.in_share.first + done;
    notes.add_row(rows.position().rows - 1, rows.position().lines);
    if (needs_x) x_values.push_back(rows.x_value());
    if (!parser.parse(text, place) && !notes.fault)
      notes.fault = {place, parser.explain(text, rows.position().rows == source.rows)};
  }
  parser.finish(request.in_share.count);
  for (const WantedColumn& column : request.columns) {
    if (is_computed(column))
      set_typed_numbers(*column.builder, request.in_share, [&](std::size_t row) { return x_values[row]; });
  }
  return notes;
}

}  // namespace wearcast::io
