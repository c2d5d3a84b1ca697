#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

#include "wearcast/parallel/communicator.hpp"

namespace wearcast {

/// A file that is written under a hidden name beside its target, and removed again unless it is committed.
class PendingFile {
 public:
  /// Throws an input error if the target's folder is missing or cannot be written.
  explicit PendingFile(std::filesystem::path target);
  PendingFile(const PendingFile&) = delete;
  PendingFile& operator=(const PendingFile&) = delete;
  ~PendingFile();

  /// The hidden name, for libraries that open files themselves.
  const std::filesystem::path& path() const { return path_; }
  void append(std::string_view bytes);
  void write_at(std::int64_t offset, std::string_view bytes);
  /// Flushes the file to disk and gives it the target's name.
  void commit();

 private:
  std::filesystem::path target_;
  /// Empty once committed.
  std::filesystem::path path_;
  int descriptor_ = -1;
  std::int64_t end_ = 0;
  std::int64_t unflushed_ = 0;
};

/// Removes what a killed process's `PendingFile`s left in the folder.
void remove_abandoned_files(const std::filesystem::path& folder);

/// Throws an input error that names the file and the cause.
std::string read_file(const std::filesystem::path& path, std::uintmax_t most_bytes = UINTMAX_MAX);
/// Collective. Rank 0 reads the file for all.
std::string broadcast_file(const Communicator& comm, const std::filesystem::path& path,
                           std::uintmax_t most_bytes = UINTMAX_MAX);

}  // namespace wearcast
