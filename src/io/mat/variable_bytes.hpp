#pragma once

#include <zlib.h>

#include <array>
#include <cstdint>
#include <fstream>
#include <span>
#include <vector>

namespace wearcast::io {

/// The bytes of one variable of a MATLAB file, unpacked only as far as they are asked for.
class VariableBytes {
 public:
  VariableBytes(std::ifstream& file, std::int64_t start, std::uint64_t stored_bytes, bool is_packed);
  VariableBytes(const VariableBytes&) = delete;
  ~VariableBytes();

  /// Each call starts at or after the end of the one before. Returns false if there are too few bytes.
  bool read(std::uint64_t offset, std::span<char> room);

  // These are for a packed variable.
  /// Returns how many bytes it wrote, which is fewer than the room only at the end or at a fault.
  std::size_t unpack(std::span<char> room);
  /// Whether the end has been reached, and its checksum was right.
  bool is_verified() const { return status_ == Z_STREAM_END; }
  /// Whether the stored bytes ran out before a checksum.
  bool lacks_end() const { return status_ == Z_BUF_ERROR; }

 private:
  std::ifstream& file_;
  std::int64_t start_;
  std::uint64_t unread_;
  bool is_packed_;
  std::uint64_t done_ = 0;
  z_stream stream_{};
  int status_ = Z_OK;
  std::array<char, 8192> packed_{};
  std::vector<char> passed_;
};

}  // namespace wearcast::io
