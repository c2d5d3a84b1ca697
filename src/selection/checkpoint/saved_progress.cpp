#include "checkpoint/saved_progress.hpp"

#include <array>
#include <utility>

#include "wearcast/core/bytes.hpp"

namespace wearcast {

// Only trees saved their progress in version 1, and the name is part of the format.
std::string SavedProgress::prefix_of(const std::string& job) {
  return fmt::format("trees-{:016x}-", checksum(job));
}

SavedProgress::SavedProgress(const Communicator& comm, const CheckpointFiles& files, const std::string& job,
                             bool resumes, std::mutex& mutex)
    : files_(files), mutex_(mutex), prefix_(prefix_of(job)), writes_(comm.is_root()) {
  while (resumes) {
    std::string bytes;
    comm.together([&] {
      if (writes_) bytes = files.read(prefix_ + std::to_string(found_.size())).value_or("");
    });
    comm.broadcast(bytes);
    if (bytes.empty()) break;
    found_.push_back(std::move(bytes));
  }
}

void SavedProgress::resume(const Reader& read) {
  const std::scoped_lock lock(mutex_);
  const std::size_t fit = fits_begun_++;
  steps_ = 0;
  state_place_.reset();
  while (next_file_ < found_.size()) {
    std::string& file = found_[next_file_];
    std::string_view rest = std::string_view(file).substr(bytes_read_);
    const auto header = take<std::vector<std::size_t>>(rest);
    // The record is a later fit's, or is from before an earlier file was lost and made again.
    if (header.at(0) != fit || header.at(1) != steps_) return;
    steps_ = header.at(2);
    read(rest, steps_);
    bytes_read_ = file.size() - rest.size();
    if (!rest.empty()) continue;
    std::string().swap(file);
    bytes_read_ = 0;
    ++next_file_;
  }
}

void SavedProgress::record(std::size_t steps, const Writer& write) {
  const std::size_t first = std::exchange(steps_, steps);
  if (first == steps) return;
  const std::scoped_lock lock(mutex_);
  append(first, write);
}

void SavedProgress::record_state(std::size_t steps, const Writer& write) {
  const std::size_t first = std::exchange(steps_, steps);
  if (first == steps) return;
  const std::scoped_lock lock(mutex_);
  if (!state_place_) state_place_ = {next_file_, unsaved_, first};
  next_file_ = state_place_->file;
  unsaved_ = state_place_->bytes_before;
  append(state_place_->first, write);
}

void SavedProgress::append(std::size_t first, const Writer& write) {
  has_advanced_ = true;
  // Files that are still unread do not follow on from this work, which replaces them.
  found_.clear();
  if (!writes_) return;
  put<std::size_t>(unsaved_, std::array{fits_begun_ - 1, first, steps_});
  write(unsaved_, first);
}

void SavedProgress::save() {
  if (unsaved_.empty()) return;
  files_.write(prefix_ + std::to_string(next_file_++), unsaved_);
  unsaved_.clear();
}

}  // namespace wearcast
