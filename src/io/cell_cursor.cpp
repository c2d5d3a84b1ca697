#include "io/cell_cursor.hpp"

namespace wearcast::io {

std::string_view trim(std::string_view text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

std::string_view CellCursor::take() {
  const bool quoted = next_ != end_ && *next_ == '"';
  const std::string_view inside = quoted ? take_quoted() : std::string_view();
  const char* first = next_;
  while (next_ != end_ && !at_separator()) ++next_;
  const std::string_view bare = trim({first, next_});
  if (quoted && !bare.empty()) {
    quote_problem_ = "text follows a closing quote. Write a quote inside a cell as two quotes";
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
      quote_problem_ = "a quote is not closed on this line. Close it, or remove the line break from the cell";
      next_ = end_;
      return unquoted_;
    }
    next_ = quote + 1;
    if (next_ == end_ || *next_ != '"') return unquoted_;
    unquoted_ += '"';
  }
}

}  // namespace wearcast::io
