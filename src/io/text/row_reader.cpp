#include <algorithm>
#include <utility>

#include "text/format.hpp"
#include "text/line_reader.hpp"
#include "text/rows.hpp"
#include "wearcast/core/names.hpp"

namespace wearcast::io {
namespace {

/// Gives a text file's rows from a bookmark on, and joins the lines of a row that has line breaks in quotes.
class RowReader {
 public:
  RowReader(const Source& source, const SeekPoint& start)
      : source_(source),
        joins_lines_(source.index.has_line_breaks),
        lines_(source.path, source.coding, start.byte, source.dialect.first_byte),
        next_line_(start.line) {
    if (start.inside_quotes) finish_row({});
  }

  /// The next row, valid until the next call. The caller knows that it exists.
  std::string_view next() {
    for (;;) {
      const auto line = lines_.next();
      if (!line) throw input_error("{} changed while it was being read. Work on a copy.", source_.path);
      line_ = next_line_++;
      if (!starts_row(*line, source_)) continue;
      const bool goes_on =
          joins_lines_ && lines_.has_quote() && ends_inside_quotes(*line, false, source_.dialect.separator);
      return goes_on ? finish_row(*line) : *line;
    }
  }

  // About the latest row.
  std::int64_t line() const { return line_; }
  bool lacked_line_ending() const { return lines_.lacked_line_ending(); }

 private:
  /// A row past the limit is left with its quote open.
  std::string_view finish_row(std::string_view start) {
    joined_ = start;
    for (bool inside = true; inside; ++next_line_) {
      const auto line = lines_.next();
      if (!line) break;
      if (joined_.size() < kLongestLine) joined_.append(1, '\n').append(*line);
      inside = !lines_.has_quote() || ends_inside_quotes(*line, true, source_.dialect.separator);
    }
    joined_.append(kLinePadding, '\0');
    return {joined_.data(), joined_.size() - kLinePadding};
  }

  const Source& source_;
  bool joins_lines_;
  LineReader lines_;
  std::int64_t next_line_;
  std::int64_t line_ = 0;
  std::string joined_;
};

Fault check_last_row(std::string_view text, const Dialect& dialect, bool lacks_ending, std::size_t row) {
  CellCursor cursor(text, dialect.separator);
  std::string_view cell = cursor.take();
  if (Fault fault = check_not_summary(cell, row)) return fault;
  while (!cursor.done()) cell = cursor.take();
  if (!lacks_ending || count_decimals(cell) >= dialect.last_decimals ||
      (!cell.empty() && spells_missing(cell)))
    return {};
  return {
      row,
      fmt::format(
          ": it ends in {}, where other lines have {}. {}, or end it with a line break if it is whole.",
          in_quotes(cell), counted(static_cast<std::int64_t>(dialect.last_decimals), "decimal"), kCutOff)};
}

}  // namespace

Fault check_not_summary(std::string_view first_cell, std::size_t row) {
  if (!spells_summary(first_cell)) return {};
  return {row, fmt::format(": the last row starts with {}, so it seems to be a summary. Remove it.",
                           in_quotes(first_cell))};
}

RowNotes read_lines(const RowRequest& request,
                    const std::function<std::string(std::string_view text, std::size_t row)>& parse) {
  const auto& [source, first, in_share, columns] = request;
  const SeekPoint& start =
      *std::prev(std::ranges::upper_bound(source.index.seek_points, first, {}, &SeekPoint::row));
  RowReader reader(source, start);
  for (std::int64_t row = start.row; row < first; ++row) reader.next();

  RowNotes notes;
  for (std::size_t done = 0; done < in_share.count; ++done) {
    const std::string_view text = reader.next();
    const std::int64_t row = first + static_cast<std::int64_t>(done);
    const std::size_t place = in_share.first + done;
    notes.add_row(row, reader.line());
    if (std::string problem = parse(text, place); !problem.empty())
      notes.fault.merge({place, std::move(problem)});
    if (row == source.rows - 1)
      notes.fault.merge(check_last_row(text, source.dialect, reader.lacked_line_ending(), place));
  }
  return notes;
}

}  // namespace wearcast::io
