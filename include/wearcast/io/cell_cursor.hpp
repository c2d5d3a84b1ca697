#pragma once

#include <string>
#include <string_view>

namespace wearcast::io {

inline bool is_blank(char letter) { return letter == ' ' || letter == '\t'; }

/// Walks through the cells of one row. Line breaks inside quotes are LF.
class CellCursor {
 public:
  CellCursor(std::string_view line, char separator)
      : next_(line.data()), end_(line.data() + line.size()), separator_(separator) {
    skip_padding();
  }

  bool done() const { return done_; }
  std::string_view rest() const { return {next_, end_}; }

  /// The cell without its quotes and the spaces around it. Valid until the next call.
  std::string_view take();

  /// For a caller that has parsed `rest()` up to `stop`, where a cell ends.
  void skip_to(const char* stop) {
    next_ = stop;
    pass_separator();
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
