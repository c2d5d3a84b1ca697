#pragma once

#include <cstdint>
#include <span>
#include <string>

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

}  // namespace wearcast::io
