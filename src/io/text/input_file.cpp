#include "text/input_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <utility>

#include "wearcast/core/error.hpp"

namespace wearcast::io {
namespace {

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

}  // namespace wearcast::io
