// Which lines of a text file start a row. Counting and reading must agree on that.
#pragma once

#include <algorithm>
#include <string_view>

#include "source.hpp"
#include "wearcast/io/cell_cursor.hpp"

namespace wearcast::io {

inline bool is_empty_line(std::string_view line, char separator) {
  // DOS ended files with Ctrl-Z.
  return std::ranges::all_of(
      line, [&](char letter) { return letter == separator || is_blank(letter) || letter == '\x1A'; });
}

/// Whether a quoted cell goes on in the next line. `inside` says whether this line starts in one.
bool ends_inside_quotes(std::string_view line, bool inside, char separator);

/// A line with a separator in it may be a row whose first cell starts with #.
inline bool is_comment_among_rows(std::string_view line, char separator) {
  return line.starts_with("# ") && (separator == ' ' || line.find(separator) == std::string_view::npos);
}

/// For a line that does not start inside quotes.
inline bool starts_row(std::string_view line, const Source& source) {
  const char separator = source.dialect.separator;
  if (is_empty_line(line, separator) || is_comment_among_rows(line, separator)) return false;
  // Joining files leaves their marks in.
  if (line.starts_with(kByteOrderMark)) line.remove_prefix(kByteOrderMark.size());
  return std::ranges::find(source.heading, line) == source.heading.end();
}

}  // namespace wearcast::io
