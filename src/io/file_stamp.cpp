#include "file_stamp.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <ctime>
#include <thread>

namespace wearcast::io {
namespace {

constexpr std::int64_t kSecond = 1'000'000'000;

std::int64_t nanoseconds(const timespec& time) {
  const std::uint64_t total = static_cast<std::uint64_t>(time.tv_sec) * kSecond;
  return static_cast<std::int64_t>(total + static_cast<std::uint64_t>(time.tv_nsec));
}

/// Two writes within one tick of the file system's clock leave the same time.
std::int64_t time_to_next_tick(const FileStamp& stamp) {
  timespec now{};
  timespec resolution{};
  clock_gettime(CLOCK_REALTIME_COARSE, &now);
  clock_getres(CLOCK_REALTIME_COARSE, &resolution);
  // Lustre keeps whole seconds.
  const std::int64_t tick = stamp.changed % kSecond == 0 ? kSecond : nanoseconds(resolution);
  return std::min(tick, stamp.changed + tick - nanoseconds(now));
}

}  // namespace

FileStamp stamp_of(const std::string& path) {
  // Opening makes NFS ask its server, where stat alone may answer from a cache.
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (descriptor < 0) return {};
  struct stat status = {};
  fstat(descriptor, &status);
  close(descriptor);
  return {status.st_ino,
          status.st_size,
          nanoseconds(status.st_mtim),
          nanoseconds(status.st_ctim),
          {status.st_mode, status.st_uid, status.st_gid, status.st_nlink}};
}

std::vector<FileStamp> stamp_before_reading(std::span<const std::string> paths) {
  std::vector<FileStamp> stamps;
  std::int64_t wait = 0;
  for (const std::string& path : paths)
    wait = std::max(wait, time_to_next_tick(stamps.emplace_back(stamp_of(path))));
  std::this_thread::sleep_for(std::chrono::nanoseconds(wait));
  return stamps;
}

}  // namespace wearcast::io
