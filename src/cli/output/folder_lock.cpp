#include "output/folder_lock.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <cstring>
#include <thread>
#include <utility>

#include "wearcast/core/error.hpp"

namespace wearcast::cli {

namespace fs = std::filesystem;

bool path_exists(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(fs::symlink_status(path, ignored));
}

std::vector<fs::path> missing_folders(const fs::path& folder) {
  std::vector<fs::path> missing;
  for (fs::path path = fs::absolute(folder); !path_exists(path); path = path.parent_path())
    missing.push_back(path);
  return missing;
}

void make_folder(const fs::path& folder) {
  std::error_code problem;
  fs::create_directories(folder, problem);
  if (problem) throw run_error("Cannot make the folder {}: {}.", folder.string(), problem.message());
}

FolderLock::FolderLock(const fs::path& folder) : path_(folder / ".wearcast.lock") {
  using namespace std::chrono_literals;
  // Ranks outlive a killed mpirun by a second or two.
  const auto deadline = std::chrono::steady_clock::now() + 5s;
  try {
    while (!try_lock(folder)) {
      if (std::chrono::steady_clock::now() > deadline)
        throw input_error("Another run is using {}. Wait until it has ended, or choose another --out.",
                          folder.string());
      std::this_thread::sleep_for(50ms);
    }
  } catch (const Error&) {
    release();
    throw;
  }
}

bool FolderLock::try_lock(const fs::path& folder) {
  const std::vector<fs::path> missing = missing_folders(folder);
  made_.insert(made_.begin(), missing.begin(), missing.end());
  make_folder(folder);
  was_left_ = path_exists(path_);
  descriptor_ = open(path_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0666);
  if (descriptor_ < 0 && errno == ENOENT) return false;
  if (descriptor_ < 0) throw run_error("Cannot write in {}: {}.", folder.string(), std::strerror(errno));
  // Not flock, which on GPFS holds within one node only. Closing any descriptor of the file drops this kind
  // of lock, so nothing else in the program may open it.
  const struct flock whole_file { .l_type = F_WRLCK, .l_whence = SEEK_SET };
  is_held_ = fcntl(descriptor_, F_SETLK, &whole_file) == 0;
  const bool is_taken = !is_held_ && (errno == EAGAIN || errno == EACCES);
  struct stat opened {};
  struct stat named {};
  // Its last holder may have removed it since it was opened.
  if (is_taken || fstat(descriptor_, &opened) != 0 || stat(path_.c_str(), &named) != 0 ||
      opened.st_ino != named.st_ino) {
    close(std::exchange(descriptor_, -1));
    return false;
  }
  note_.resize(static_cast<std::size_t>(opened.st_size));
  if (pread(descriptor_, note_.data(), note_.size(), 0) != opened.st_size) note_.clear();
  return true;
}

void FolderLock::set_note(const std::string& note) {
  note_ = note;
  if (pwrite(descriptor_, note.data(), note.size(), 0) != std::ssize(note) ||
      ftruncate(descriptor_, std::ssize(note)) != 0)
    throw run_error("Cannot write in {}: {}.", path_.parent_path().string(), std::strerror(errno));
}

FolderLock::~FolderLock() { release(); }

void FolderLock::release() {
  if (descriptor_ >= 0 && note_.empty()) unlink(path_.c_str());
  if (descriptor_ >= 0) close(descriptor_);
  std::error_code ignored;
  for (const fs::path& folder : made_) fs::remove(folder, ignored);
}

}  // namespace wearcast::cli
