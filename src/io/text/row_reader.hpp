#pragma once

#include <string>
#include <string_view>

#include "text/line_reader.hpp"
#include "text/row_index.hpp"
#include "text/rows.hpp"

namespace wearcast::io {

/// Gives a text file's rows from a bookmark on, and joins the lines of a row that has line breaks in quotes.
class RowReader {
 public:
  RowReader(const Source& source, const RowIndex& index, const Bookmark& start)
      : source_(source),
        joins_lines_(index.has_line_breaks),
        lines_(source.path, source.coding, start.byte, source.dialect.first_byte),
        next_line_(start.line) {
    if (start.inside_quotes) finish_row({});
  }

  /// Valid until the next call. There must be one.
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

  // Of the row last given.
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
    return joined_;
  }

  const Source& source_;
  bool joins_lines_;
  LineReader lines_;
  std::int64_t next_line_;
  std::int64_t line_ = 0;
  std::string joined_;
};

}  // namespace wearcast::io
