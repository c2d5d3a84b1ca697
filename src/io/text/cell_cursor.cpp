#include "wearcast/io/cell_cursor.hpp"

#include <algorithm>
#include <utility>

#include "text/rows.hpp"

namespace wearcast::io {

bool ends_inside_quotes(std::string_view line, bool inside, char separator) {
  bool at_cell_start = !inside;
  for (std::size_t at = 0; at < line.size(); ++at) {
    const char letter = line[at];
    if (letter != '"') {
      if (!inside)
        at_cell_start = letter == separator || (is_blank(letter) && (at_cell_start || separator == ' '));
    } else if (!inside) {
      inside = std::exchange(at_cell_start, false);
    } else if (at + 1 < line.size() && line[at + 1] == '"') {
      ++at;
    } else {
      inside = false;
    }
  }
  return inside;
}

std::string_view CellCursor::take() {
  const bool quoted = next_ != end_ && *next_ == '"';
  const std::string_view inside = quoted ? take_quoted() : std::string_view();
  const char* first = next_;
  next_ = separator_ == ' ' ? std::find_if(next_, end_, is_blank) : std::find(next_, end_, separator_);
  std::string_view bare(first, next_);
  // Most cells start and end in a visible ASCII character, and have nothing to trim.
  const auto is_visible = [](char letter) { return static_cast<signed char>(letter) > ' '; };
  if (!bare.empty() && !(is_visible(bare.front()) && is_visible(bare.back()))) bare = trim(bare);
  if (quoted && !bare.empty()) {
    quote_problem_ =
        "text follows a closing quote. Close each quote that starts a cell, and write a quote inside it as "
        "two";
  }
  pass_separator();
  return quoted ? trim(inside) : bare;
}

std::string_view CellCursor::take_quoted() {
  unquoted_.clear();
  for (;;) {
    const char* quote = std::find(++next_, end_, '"');
    unquoted_.append(next_, quote);
    if (quote == end_) {
      quote_problem_ = "a quote is not closed. Close it, or remove it";
      next_ = end_;
      return unquoted_;
    }
    next_ = quote + 1;
    if (next_ == end_ || *next_ != '"') return unquoted_;
    unquoted_ += '"';
  }
}

}  // namespace wearcast::io
