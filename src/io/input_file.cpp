#include "io/input_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <utility>

namespace wearcast::io {
namespace {

// Small enough to stay in the cache between the kernel's copy and the parser.
constexpr std::size_t kBufferBytes = std::size_t{128} << 10;

Error read_failure(const std::string& path) {
  const char* cause = std::strerror(errno);
  return input_error("Cannot read {}: {}.", path, cause);
}

}  // namespace

InputFile::InputFile(std::string path, std::int64_t offset)
    : path_(std::move(path)), descriptor_(open(path_.c_str(), O_RDONLY | O_CLOEXEC)) {
  if (descriptor_ < 0) throw read_failure(path_);
  if (offset > 0 && lseek(descriptor_, offset, SEEK_SET) < 0) {
    const Error failure = read_failure(path_);
    close(descriptor_);
    throw Error(failure);
  }
}

InputFile::~InputFile() { close(descriptor_); }

std::size_t InputFile::read(std::span<char> room) {
  std::size_t filled = 0;
  while (filled < room.size()) {
    const ssize_t got = ::read(descriptor_, &room[filled], room.size() - filled);
    if (got == 0) break;
    if (got < 0 && errno != EINTR) throw read_failure(path_);
    if (got > 0) filled += static_cast<std::size_t>(got);
  }
  return filled;
}

Error overlong_line_error(const std::string& path, std::int64_t line) {
  return input_error(
      "{}, line {}: the line is longer than the limit of {} MB. Check that the file is a table.", path, line,
      kLongestLine >> 20);
}

LineReader::LineReader(const std::string& path, std::int64_t offset, std::int64_t first_offset)
    : buffer_offset_(offset > first_offset ? offset - 1 : offset),
      file_(path, buffer_offset_),
      buffer_(kBufferBytes) {
  // The byte before `offset` belongs to an earlier line, if only as its ending.
  if (offset > first_offset) next();
}

std::optional<std::string_view> LineReader::next() {
  std::string_view line;
  for (;;) {
    line = {buffer_.data() + begin_, end_ - begin_};
    if (const std::size_t length = line.find('\n'); length != std::string_view::npos) {
      line = line.substr(0, length);
      begin_ += length + 1;
      break;
    }
    if (refill()) continue;
    if (overlong_ || begin_ == end_) return std::nullopt;
    line = {buffer_.data(), end_};
    begin_ = end_;
    unterminated_ = true;
    break;
  }
  while (line.ends_with('\r')) line.remove_suffix(1);
  return line;
}

bool LineReader::refill() {
  std::memmove(buffer_.data(), buffer_.data() + begin_, end_ - begin_);
  buffer_offset_ = offset();
  end_ -= std::exchange(begin_, 0);
  overlong_ = end_ >= kLongestLine;
  if (overlong_) return false;
  if (end_ == buffer_.size()) buffer_.resize(2 * end_);
  const std::size_t got = file_.read(std::span(buffer_).subspan(end_));
  end_ += got;
  return got > 0;
}

}  // namespace wearcast::io
