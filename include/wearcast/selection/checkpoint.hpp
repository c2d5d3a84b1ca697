#pragma once

#include <filesystem>
#include <limits>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "wearcast/pipeline/pipeline.hpp"

namespace wearcast {

struct CheckpointOptions {
  /// No other run may be using it.
  std::filesystem::path folder;
  /// All that decides the results, beside the table.
  std::map<std::string, std::string> settings;
  /// A column of the table on which no prediction depends, or "". `train` and `tune` set it.
  std::string ignored_column;
  /// Whether to discard the work of a run with other settings or data, which is otherwise an input error.
  bool replace = false;
  /// The seconds between savings. It grows if saving would take over 2.5% of the time.
  double interval = 30;
  /// When to stop, by `seconds_since_start`.
  double deadline = std::numeric_limits<double>::infinity();
  /// Which work in files of version 1 still holds for this run. The rest is done again. `train` and `tune`
  /// set it.
  enum class Kept : std::uint8_t {
    nothing,
    finished_fits,
    everything
  } kept_of_version_1 = Kept::finished_fits;
};

/// Names a fit of the last of `series`. It holds every parameter, so that no other fit's work passes for it.
std::string job_name(std::span<const Candidate> series, const std::string& purpose);

/// Keeps a run's work on disk, and stops the run at its deadline or on a signal. The work consists of jobs,
/// each of which has its own name and gives the same result on any ranks.
class Checkpoint {
 public:
  /// Makes a checkpoint that saves nothing and never stops.
  Checkpoint();
  /// Collective. Takes up the work in the folder.
  Checkpoint(const Communicator& world, const Table& table, CheckpointOptions options);
  Checkpoint(Checkpoint&&) noexcept;
  ~Checkpoint();

  /// On rank 0: what was found in the folder.
  Warnings warnings() const;

  /// Collective over `comm`. The fits that `work` makes with its argument go on from their saved progress.
  /// They call `observer`, which may ask for a stop on any one rank. A stop is an `Error` on all of `comm`;
  /// unless that is the whole world, `stop` must follow.
  void run(const Communicator& comm, const std::string& job, const Observer& observer,
           const std::function<void(const FitOptions&)>& work);

  // These three are for rank 0.
  std::optional<std::string> take_result(const std::string& job);
  void keep_result(const std::string& job, std::string_view result);
  /// Saves the results if it is time to. Returns false to ask for a stop.
  bool tick();

  /// Collective. Saves the results, and throws the error that ends the run.
  [[noreturn]] void stop();
  /// Deletes its files. Call it once the run's own results are saved.
  void remove();

 private:
  struct State;
  /// Null if it saves nothing.
  std::unique_ptr<State> state_;
};

}  // namespace wearcast
