#include "wearcast/io/files.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <utility>

#include "output/on_root.hpp"
#include "text/text_stream.hpp"
#include "wearcast/core/error.hpp"
#include "wearcast/io/publish.hpp"

namespace wearcast {
namespace {

Error write_failure(const std::filesystem::path& target, int code = errno) {
  return run_error("Cannot write {}: {}.", target.string(), std::strerror(code));
}

}  // namespace

PendingFile::PendingFile(std::filesystem::path target) : target_(std::move(target)) {
  std::error_code ignored;
  const auto status = std::filesystem::status(target_, ignored);
  // Renaming would replace a device or a pipe instead of writing to it.
  if (exists(status) && !is_regular_file(status)) {
    throw input_error("Cannot write {}: it is {}.", target_.string(),
                      is_directory(status) ? "a folder" : "not an ordinary file");
  }
  // Not mkstemp, which ignores the umask. Nodes share process numbers, hence the attempts.
  for (int attempt = 0; descriptor_ < 0; ++attempt) {
    path_ = target_.parent_path() / fmt::format(".wearcast-{}-{}.part", getpid(), attempt);
    descriptor_ = open(path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (descriptor_ >= 0 || errno == EEXIST) continue;
    if (errno == ENOSPC || errno == EDQUOT) throw write_failure(target_);
    const char* cause = errno == ENOENT ? "its folder does not exist" : std::strerror(errno);
    throw input_error("Cannot write {}: {}.", target_.string(), cause);
  }
}

PendingFile::~PendingFile() {
  if (descriptor_ >= 0) close(descriptor_);
  if (!path_.empty()) unlink(path_.c_str());
}

void PendingFile::append(std::string_view bytes) { write_at(end_, bytes); }

void PendingFile::write_at(std::int64_t offset, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = pwrite(descriptor_, bytes.data(), bytes.size(), offset);
    if (written < 0 && errno == EINTR) continue;
    if (written < 0) throw write_failure(target_);
    bytes.remove_prefix(static_cast<std::size_t>(written));
    offset += written;
    unflushed_ += written;
  }
#ifdef SYNC_FILE_RANGE_WRITE
  // The disk then works while the rest is prepared, and `commit` has little to wait for. That reports any
  // failure.
  constexpr std::int64_t kFlushedBytes = std::int64_t{4} << 20;
  if (unflushed_ >= kFlushedBytes) {
    sync_file_range(descriptor_, 0, 0, SYNC_FILE_RANGE_WRITE);
    unflushed_ = 0;
  }
#endif
  end_ = std::max(end_, offset);
}

void PendingFile::commit() {
  // Some network file systems cannot flush, and report a full disk only on closing.
  if (fsync(descriptor_) != 0 && errno != EINVAL && errno != ENOTSUP) throw write_failure(target_);
  if (close(std::exchange(descriptor_, -1)) != 0) throw write_failure(target_);
  if (std::rename(path_.c_str(), target_.c_str()) != 0) throw write_failure(target_);
  path_.clear();
}

void remove_abandoned_files(const std::filesystem::path& folder) {
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator(folder, ignored)) {
    const std::string name = entry.path().filename();
    if (name.starts_with(".wearcast-") && name.ends_with(".part")) std::filesystem::remove(entry, ignored);
  }
}

std::string read_file(const std::filesystem::path& path, std::uintmax_t most_bytes) {
  constexpr std::size_t kStep = std::size_t{1} << 16;
  const auto file = io::open_text(path.string(), {});
  std::error_code no_size;
  const std::uintmax_t size = std::filesystem::file_size(path, no_size);
  std::string bytes;
  for (std::size_t got = kStep; got == kStep;) {
    if (std::max<std::uintmax_t>(no_size ? 0 : size, bytes.size()) > most_bytes) {
      throw input_error("{} is larger than the limit of {} MB for its kind. Check that it is the right file.",
                        path.string(), (most_bytes + 1) >> 20);
    }
    const std::size_t before = bytes.size();
    bytes.resize(before + kStep);
    got = file->read({&bytes[before], kStep});
    bytes.resize(before + got);
  }
  return bytes;
}

std::string broadcast_file(const Communicator& comm, const std::filesystem::path& path,
                           std::uintmax_t most_bytes) {
  std::string bytes;
  io::on_root(comm, [&] {
    check_published(path);
    bytes = read_file(path, most_bytes);
  });
  comm.broadcast(bytes);
  return bytes;
}

}  // namespace wearcast
