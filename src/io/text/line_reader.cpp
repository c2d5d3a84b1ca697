#include "text/line_reader.hpp"

#include <utility>

namespace wearcast::io {
namespace {

// Small enough to stay in the cache between the kernel's copy and the parser.
constexpr std::size_t kBufferBytes = std::size_t{128} << 10;

}  // namespace

Error overlong_line_error(const std::string& path, std::int64_t line) {
  return input_error(
      "{}, line {}: the line is longer than the limit of {} MB. Check that the file is a table.", path, line,
      kLongestLine >> 20);
}

LineReader::LineReader(const std::string& path, const Coding& coding, std::int64_t offset,
                       std::int64_t first_offset)
    : buffer_offset_(offset > first_offset ? offset - 1 : offset),
      stream_(open_text(path, coding, buffer_offset_)),
      buffer_(kBufferBytes + kLinePadding),
      joins_numbers_(coding.splits_numbers),
      doubles_quotes_(coding.escapes_quotes) {
  // The byte before `offset` belongs to an earlier line, if only as its ending.
  if (offset > first_offset) next();
}

bool LineReader::read_on(std::size_t& stop) {
  while (stop + 2 >= end_ && !exhausted_) {
    std::memmove(buffer_.data(), buffer_.data() + begin_, end_ - begin_);
    buffer_offset_ = offset();
    end_ -= std::exchange(begin_, 0);
    overlong_ = end_ >= kLongestLine;
    if (overlong_) end_ = 0;
    if (end_ == room()) buffer_.resize(2 * end_ + kLinePadding);
    if (!overlong_) end_ += stream_->read(std::span(buffer_).first(room()).subspan(end_));
    exhausted_ = end_ < room();
    feed_ = search('\n');
    return_ = search('\r');
    quote_ = search('"');
    stop = line_end();
  }
  return begin_ < end_;
}

}  // namespace wearcast::io
