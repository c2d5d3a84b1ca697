#pragma once

#include <cstring>
#include <optional>
#include <string_view>
#include <vector>

#include "dialect/r_tables.hpp"
#include "dialect/split_numbers.hpp"
#include "text/text_stream.hpp"
#include "wearcast/core/error.hpp"

namespace wearcast::io {

inline constexpr std::size_t kLongestLine = std::size_t{16} << 20;
/// So many bytes after the end of a line may be read, whatever they hold.
inline constexpr std::size_t kLinePadding = 32;

Error overlong_line_error(const std::string& path, std::int64_t line);

/// Gives a file's lines one by one, through a small buffer. A line ends in LF, CR, CRLF or CRCRLF.
class LineReader {
 public:
  /// Begins with the first line that starts at or after `offset`. `first_offset` is where a line is known to
  /// start.
  LineReader(const std::string& path, const Coding& coding, std::int64_t offset, std::int64_t first_offset);

  /// Without its line ending, and valid until the next call. Nothing at the end, or at an overlong line.
  std::optional<std::string_view> next() {
    std::size_t stop = line_end();
    // The ending has to be in view as a whole.
    if (stop + 2 >= end_ && !read_on(stop)) [[unlikely]]
      return std::nullopt;
    if (joins_numbers_) [[unlikely]]
      join_split_numbers({&buffer_[begin_], stop - begin_});
    const std::string_view line(&buffer_[begin_], stop - begin_);
    has_quote_ = position_of('"', quote_) < stop;
    if (has_quote_ && doubles_quotes_) [[unlikely]]
      double_escaped_quotes({&buffer_[begin_], stop - begin_});
    const std::string_view rest(buffer_.data() + stop, end_ - stop);
    unterminated_ = rest.empty();
    begin_ = stop + (unterminated_ ? 0 : rest.starts_with("\r\n") ? 2 : rest.starts_with("\r\r\n") ? 3 : 1);
    return line;
  }
  /// Where the next line starts.
  std::int64_t offset() const { return buffer_offset_ + static_cast<std::int64_t>(begin_); }
  bool met_overlong_line() const { return overlong_; }

  // About the latest line.
  bool has_quote() const { return has_quote_; }
  bool lacked_line_ending() const { return unterminated_; }

 private:
  /// The byte's next position, or `end_`. `known` caches it, since most files lack some bytes.
  std::size_t position_of(char byte, std::size_t& known) const {
    if (known < begin_) known = search(byte);
    return known;
  }
  std::size_t search(char byte) const {
    const auto* found = static_cast<const char*>(std::memchr(buffer_.data() + begin_, byte, end_ - begin_));
    return found == nullptr ? end_ : static_cast<std::size_t>(found - buffer_.data());
  }
  std::size_t line_end() { return std::min(position_of('\n', feed_), position_of('\r', return_)); }
  std::size_t room() const { return buffer_.size() - kLinePadding; }

  /// Returns whether there is another line, and then sets `stop` to its end.
  bool read_on(std::size_t& stop);

  std::int64_t buffer_offset_;
  std::unique_ptr<TextStream> stream_;
  std::vector<char> buffer_;
  bool joins_numbers_;
  bool doubles_quotes_;
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
  std::size_t feed_ = 0;
  std::size_t return_ = 0;
  std::size_t quote_ = 0;
  bool exhausted_ = false;
  bool overlong_ = false;
  bool has_quote_ = false;
  bool unterminated_ = false;
};

}  // namespace wearcast::io
