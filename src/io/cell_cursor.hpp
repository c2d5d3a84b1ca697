#pragma once

#include <fast_float/fast_float.h>

#include <algorithm>
#include <cmath>
#include <string>
#include <string_view>

#include "cells.hpp"

namespace wearcast::io {

inline bool is_blank(char letter) { return letter == ' ' || letter == '\t'; }

/// Such a line is no row.
inline bool is_empty_line(std::string_view line, char separator) {
  // DOS ended files with Ctrl-Z.
  return std::ranges::all_of(
      line, [&](char letter) { return letter == separator || is_blank(letter) || letter == '\x1A'; });
}

/// Whether a quoted cell goes on in the next line. `inside` is the same of the line before.
bool ends_inside_quotes(std::string_view line, bool inside, char separator);

/// Walks through the cells of one row. Line breaks inside quotes are LF.
class CellCursor {
 public:
  CellCursor(std::string_view line, char separator)
      : next_(line.data()), end_(line.data() + line.size()), separator_(separator) {
    skip_padding();
  }

  bool done() const { return done_; }
  /// From the next cell on.
  std::string_view rest() const { return {next_, end_}; }

  /// The cell without its quotes and the spaces around it. Valid until the next call.
  std::string_view take();

  /// Takes the cell only if it is a bare number with no digits that a double drops. Most cells are, and this
  /// reads their bytes once.
  bool take_number(char decimal_mark, double& value) {
    const fast_float::parse_options options(fast_float::chars_format::general, decimal_mark);
    const auto [stop, failure] = fast_float::from_chars_advanced(next_, end_, value, options);
    if (failure != std::errc() || !(std::abs(value) < kExactIntegers) ||
        (stop != end_ && *stop != separator_))
      return false;
    next_ = stop;
    pass_separator();
    return true;
  }

  /// What is wrong with the quotes so far, as the end of a message, or null.
  const char* quote_problem() const { return quote_problem_; }

 private:
  void skip_padding() {
    while (next_ != end_ && is_blank(*next_) && (*next_ != separator_ || separator_ == ' ')) ++next_;
  }

  void pass_separator() {
    done_ = next_ == end_;
    if (done_) return;
    ++next_;
    skip_padding();
    done_ = separator_ == ' ' && next_ == end_;
  }

  std::string_view take_quoted();

  const char* next_;
  const char* end_;
  char separator_;
  bool done_ = false;
  const char* quote_problem_ = nullptr;
  std::string unquoted_;
};

}  // namespace wearcast::io
