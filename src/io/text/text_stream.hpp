#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>

namespace wearcast::io {

inline constexpr const char* kGzipSignature = "\x1F\x8B";

/// How to turn a file's bytes into UTF-8 text.
struct Coding {
  bool gzip = false;
  /// Empty for UTF-8.
  std::string encoding;
  /// Whether commas are both the separator and the decimal mark. A `LineReader` gives such numbers a point.
  bool splits_numbers = false;
  /// Whether a quote inside quotes follows a backslash, as R writes it. A `LineReader` doubles it instead.
  bool escapes_quotes = false;

  /// Only a plain file can be read from the middle without decoding all before it.
  bool is_plain() const { return !gzip && encoding.empty(); }
};

/// A file's text, unpacked and in UTF-8. Failures are input errors that name the file and the cause.
class TextStream {
 public:
  TextStream() = default;
  TextStream(const TextStream&) = delete;
  virtual ~TextStream() = default;
  /// Returns the number of bytes read, which is less than `room` only at the end of the text.
  virtual std::size_t read(std::span<char> room) = 0;
};

/// `offset` counts bytes of the text.
std::unique_ptr<TextStream> open_text(const std::string& path, const Coding& coding, std::int64_t offset = 0);

/// Up to 8 kB of the text.
std::string first_bytes(const std::string& path, const Coding& coding);

}  // namespace wearcast::io
