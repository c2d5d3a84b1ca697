#include "mat/variable_bytes.hpp"

#include <algorithm>

namespace wearcast::io {

VariableBytes::VariableBytes(std::ifstream& file, std::int64_t start, std::uint64_t stored_bytes,
                             bool is_packed)
    : file_(file), start_(start), unread_(stored_bytes), is_packed_(is_packed) {
  file_.seekg(start);
  if (is_packed_ && inflateInit(&stream_) != Z_OK) throw std::bad_alloc();
}

VariableBytes::~VariableBytes() {
  if (is_packed_) inflateEnd(&stream_);
}

bool VariableBytes::read(std::uint64_t offset, std::span<char> room) {
  if (!is_packed_) {
    // Seeking would drop the stream's buffer.
    constexpr std::uint64_t kNear = 4096;
    if (offset - done_ < kNear) {
      file_.ignore(static_cast<std::streamsize>(offset - done_));
    } else {
      file_.seekg(start_ + static_cast<std::int64_t>(offset));
    }
    done_ = offset + room.size();
    return file_.read(room.data(), std::ssize(room)).good();
  }
  while (done_ < offset) {
    passed_.resize(std::size_t{64} << 10);
    if (unpack(std::span(passed_).first(std::min<std::uint64_t>(passed_.size(), offset - done_))) == 0)
      return false;
  }
  return unpack(room) == room.size();
}

std::size_t VariableBytes::unpack(std::span<char> room) {
  stream_.next_out = reinterpret_cast<Bytef*>(room.data());
  stream_.avail_out = static_cast<uInt>(room.size());
  while (stream_.avail_out > 0 && status_ == Z_OK) {
    if (stream_.avail_in == 0) {
      file_.read(packed_.data(),
                 static_cast<std::streamsize>(std::min<std::uint64_t>(packed_.size(), unread_)));
      stream_.next_in = reinterpret_cast<Bytef*>(packed_.data());
      stream_.avail_in = static_cast<uInt>(file_.gcount());
      unread_ -= stream_.avail_in;
    }
    status_ = inflate(&stream_, Z_NO_FLUSH);
  }
  const std::size_t count = room.size() - stream_.avail_out;
  done_ += count;
  return count;
}

}  // namespace wearcast::io
