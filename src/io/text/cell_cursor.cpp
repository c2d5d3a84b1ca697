#include "wearcast/io/cell_cursor.hpp"

#include <algorithm>
#include <utility>

#include "text/find_byte.hpp"
#include "text/rows.hpp"

namespace wearcast::io {

namespace {

/// Whether only padding stands between a separator, or the start of the line, and this place.
bool starts_cell(const char* line, const char* place, char separator) {
  for (; place != line; --place) {
    if (place[-1] == separator) return true;
    if (!is_blank(place[-1])) return false;
    if (separator == ' ') return true;
  }
  return true;
}

}  // namespace

bool ends_inside_quotes(std::string_view line, bool inside, char separator) {
  const char* end = line.data() + line.size();
  for (const char* quote = line.data(); (quote = find_byte(quote, end, '"')) != end; ++quote) {
    if (!inside) {
      inside = starts_cell(line.data(), quote, separator);
    } else if (quote + 1 != end && quote[1] == '"') {
      ++quote;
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
  next_ = separator_ == ' ' ? std::find_if(next_, end_, is_blank) : find_byte(next_, end_, separator_);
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
    const char* quote = find_byte(++next_, end_, '"');
    // Only a cell with quotes of its own needs a copy.
    if (unquoted_.empty() && quote != end_ && (quote + 1 == end_ || quote[1] != '"'))
      return {std::exchange(next_, quote + 1), quote};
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
