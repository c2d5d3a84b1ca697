#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "wearcast/core/error.hpp"

namespace wearcast::io {

/// Failures are input errors that name the file and the cause.
class InputFile {
 public:
  explicit InputFile(std::string path, std::int64_t offset = 0);
  InputFile(const InputFile&) = delete;
  InputFile& operator=(const InputFile&) = delete;
  ~InputFile();

  /// Returns the number of bytes read, which is less than `room` only at the end of the file.
  std::size_t read(std::span<char> room);

 private:
  std::string path_;
  int descriptor_;
};

inline constexpr std::size_t kLongestLine = std::size_t{16} << 20;
Error overlong_line_error(const std::string& path, std::int64_t line);

/// Gives a file's lines one by one, through a small buffer.
class LineReader {
 public:
  /// Begins with the first line that starts at or after `offset`. `first_offset` is where a line is known to
  /// start.
  LineReader(const std::string& path, std::int64_t offset, std::int64_t first_offset);

  /// Without its line ending, and valid until the next call. Nothing at the end, or at an overlong line.
  std::optional<std::string_view> next();
  /// Where the next line starts.
  std::int64_t offset() const { return buffer_offset_ + static_cast<std::int64_t>(begin_); }
  bool met_overlong_line() const { return overlong_; }
  /// Whether the file ended in the line last given, without a line ending.
  bool lacked_line_ending() const { return unterminated_; }

 private:
  bool refill();

  std::int64_t buffer_offset_;
  InputFile file_;
  std::vector<char> buffer_;
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
  bool overlong_ = false;
  bool unterminated_ = false;
};

}  // namespace wearcast::io
