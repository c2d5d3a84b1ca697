// Noticing that a file was written or replaced between its first read and its last.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace wearcast::io {

/// Only stamps from one node can be compared, since each node may have its own copy of a file.
struct FileStamp {
  std::uint64_t inode = 0;
  std::int64_t bytes = 0;
  /// In nanoseconds. A program can set a file's modification time back, but not its change time.
  std::int64_t modified = 0;
  std::int64_t changed = 0;
  /// Its mode, owner, group and number of links. Setting those also sets the change time.
  std::array<std::uint64_t, 4> attributes{};

  bool has_content_of(const FileStamp& other) const {
    return inode == other.inode && bytes == other.bytes && modified == other.modified &&
           (changed == other.changed || attributes != other.attributes);
  }
};

/// All zero for a file that cannot be opened.
FileStamp stamp_of(const std::string& path);

/// Waits until any further write would change the files' stamps.
std::vector<FileStamp> stamp_before_reading(std::span<const std::string> paths);

}  // namespace wearcast::io
