#pragma once

#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "checkpoint/checkpoint_files.hpp"
#include "wearcast/models/learner.hpp"

namespace wearcast {

/// The unfinished work of one job, which makes its fits in a fixed order. Each file holds the records since
/// the one before. A record is the fit's number, its steps before and after, and then the learner's own
/// bytes.
class SavedProgress final : public FitCheckpoint {
 public:
  /// What the names of a job's files start with.
  static std::string prefix_of(const std::string& job);

  /// Collective over the job's ranks, of which the first alone uses the files. They are read if `resumes`.
  /// `mutex` lets another thread call `save`.
  SavedProgress(const Communicator& comm, const CheckpointFiles& files, const std::string& job, bool resumes,
                std::mutex& mutex);

  void resume(const Reader& read) override;
  void record(std::size_t steps, const Writer& write) override;
  void record_state(std::size_t steps, const Writer& write) override;

  /// Whether this run has added a step.
  bool has_advanced() const { return has_advanced_; }

  /// The caller holds the mutex.
  void save();

 private:
  /// Where the present fit's state stands: its file, the bytes before it there, and the steps before it.
  struct StatePlace {
    std::size_t file;
    std::string bytes_before;
    std::size_t first;
  };

  /// The caller holds the mutex.
  void append(std::size_t first, const Writer& write);

  const CheckpointFiles& files_;
  std::mutex& mutex_;
  std::string prefix_;
  bool writes_;

  /// The bytes of the files that were found. `next_file_` is the first that has not been read to its end,
  /// and is the next to be written.
  std::vector<std::string> found_;
  std::size_t next_file_ = 0;
  std::size_t bytes_read_ = 0;

  std::size_t fits_begun_ = 0;
  /// The steps of the present fit that are saved, or in `unsaved_`.
  std::size_t steps_ = 0;
  bool has_advanced_ = false;
  std::string unsaved_;
  std::optional<StatePlace> state_place_;
};

}  // namespace wearcast
