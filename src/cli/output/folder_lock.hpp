#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace wearcast::cli {

/// Keeps other runs out of a folder. The system releases it when the process ends, however that happens.
class FolderLock {
 public:
  /// Makes the folder. Throws an input error if another run holds it for several seconds more.
  explicit FolderLock(const std::filesystem::path& folder);
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;
  /// Removes the folders that it made, if they are empty.
  ~FolderLock();

  /// False on a file system without locks.
  bool is_held() const { return is_held_; }
  /// Whether the lock's file was there already, as it is after a kill.
  bool was_left() const { return was_left_; }
  /// A text that outlives a killed run. The lock's file stays while it is not empty.
  const std::string& note() const { return note_; }
  void set_note(const std::string& note);
  /// The note then goes with the lock, unless the run is killed first.
  void drop_note() { note_.clear(); }

 private:
  bool try_lock(const std::filesystem::path& folder);
  void release();

  std::filesystem::path path_;
  std::vector<std::filesystem::path> made_;
  int descriptor_ = -1;
  bool is_held_ = false;
  bool was_left_ = false;
  std::string note_;
};

/// The folder, if it does not exist, and then its parents that do not.
std::vector<std::filesystem::path> missing_folders(const std::filesystem::path& folder);

/// Makes any missing parents too.
void make_folder(const std::filesystem::path& folder);

/// Whether the path exists, even as a link that leads nowhere.
bool path_exists(const std::filesystem::path& path);

}  // namespace wearcast::cli
