#include <algorithm>
#include <iterator>
#include <utility>

#include "io/cell_cursor.hpp"
#include "io/input_file.hpp"
#include "io/libsvm.hpp"
#include "io/readers.hpp"
#include "wearcast/core/error.hpp"
#include "wearcast/core/names.hpp"

namespace wearcast::io {
namespace {

/// Hands the cells of each line to the columns that want them.
class RowParser {
 public:
  RowParser(const Source& source, std::span<const Target> targets)
      : dialect_(source.dialect), builders_(source.names.size()) {
    for (const Target& target : targets) builders_[target.position].push_back(target.builder);
  }

  /// Returns whether the line is well formed.
  bool parse(std::string_view line, std::size_t row) const {
    CellCursor cursor(line, dialect_.separator);
    const char mark = dialect_.decimal == Decimal::comma ? ',' : '.';
    const bool mark_is_known = dialect_.decimal != Decimal::unsettled;
    bool fits = true;
    for (const std::vector<ColumnBuilder*>& builders : builders_) {
      fits = !cursor.done();
      double value = 0;
      if (mark_is_known && builders.size() == 1 && !builders[0]->reads_text() &&
          cursor.take_number(mark, value)) {
        builders[0]->set_number(row, value);
        continue;
      }
      const std::string_view text = cursor.take();
      for (ColumnBuilder* builder : builders) builder->set_cell(row, text, dialect_.decimal);
    }
    for (std::size_t spare = 0; fits && !cursor.done(); ++spare) {
      fits = spare < dialect_.spare_cells && cursor.take().empty();
    }
    return fits && cursor.quote_problem() == nullptr;
  }

  /// Why a line is not well formed.
  std::string explain(std::string_view line, bool lacks_ending) const {
    CellCursor cursor(line, dialect_.separator);
    std::int64_t cells = 0;
    for (; !cursor.done(); ++cells) cursor.take();
    if (cursor.quote_problem() != nullptr) return fmt::format(": {}.", cursor.quote_problem());
    const char* advice = cells > std::ssize(builders_) ? "Put quotes around text that holds the separator"
                         : lacks_ending                ? "The last line seems cut off: complete or remove it"
                                                       : "Complete the line or remove it";
    return fmt::format(": {}, but the table has {}. {}.", counted(cells, "cell"),
                       counted(std::ssize(builders_), "column"), advice);
  }

 private:
  Dialect dialect_;
  /// By position in the line. A column may be asked for more than once, or not at all.
  std::vector<std::vector<ColumnBuilder*>> builders_;
};

/// A spreadsheet's row of sums would otherwise pass for a measurement.
Fault check_last_line(std::string_view line, char separator, std::size_t row) {
  CellCursor cursor(line, separator);
  const std::string_view first = cursor.take();
  if (!spells_summary(first)) return {};
  return {row, fmt::format(": the last row starts with {}, so it seems to be a summary. Remove it.",
                           in_quotes(first))};
}

}  // namespace

TextNotes read_text_rows(const Source& source, const RowIndex& index, FileRows rows,
                         std::span<const Target> targets) {
  const Bookmark& start =
      *std::prev(std::ranges::upper_bound(index.bookmarks, rows.first, {}, &Bookmark::row));
  const std::int64_t end_row = rows.first + static_cast<std::int64_t>(rows.in_share.count);
  const RowParser parser(source, targets);
  LibsvmParser libsvm(source, targets);
  LineReader reader(source.path, start.byte, source.dialect.first_byte);
  TextNotes notes;
  bool needs_anchor = true;
  for (std::int64_t row = start.row, number = start.line; row < end_row; ++number) {
    const auto line = reader.next();
    if (!line) throw input_error("{} changed while it was being read. Work on a copy.", source.path);
    if (is_empty_line(*line, source.dialect.separator)) {
      needs_anchor = true;
      continue;
    }
    if (row >= rows.first) {
      if (std::exchange(needs_anchor, false)) notes.anchors.push_back({row, number});
      const std::size_t place = rows.in_share.first + static_cast<std::size_t>(row - rows.first);
      if (row == index.rows - 1) notes.fault.merge(check_last_line(*line, source.dialect.separator, place));
      if (source.format == Format::libsvm) {
        if (std::string problem = libsvm.parse(*line, place); !problem.empty())
          notes.fault.merge({place, std::move(problem)});
      } else if (!parser.parse(*line, place) && !notes.fault) {
        notes.fault = {place, parser.explain(*line, reader.lacked_line_ending())};
      }
    }
    ++row;
  }
  return notes;
}

}  // namespace wearcast::io
