#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>

namespace wearcast::io {

/// What formats have unpacked or indexed of the latest files, so that counting a file's rows and reading them
/// in ranges parses it once. It holds one large file, or a few small ones.
class OpenFiles {
 public:
  /// Null if the file is not held. Asking for another file may close this one.
  std::shared_ptr<void>& of(const std::string& path, std::int64_t bytes) {
    constexpr std::size_t kMostFiles = 64;
    constexpr std::int64_t kMostBytes = std::int64_t{8} << 20;
    if (!contents_.contains(path)) {
      if (contents_.size() == kMostFiles || bytes_ + bytes > kMostBytes) close();
      bytes_ += bytes;
    }
    return contents_[path];
  }

  void close() { *this = {}; }

 private:
  std::map<std::string, std::shared_ptr<void>> contents_;
  /// The size of the files on disk.
  std::int64_t bytes_ = 0;
};

}  // namespace wearcast::io
