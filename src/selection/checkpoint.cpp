#include "wearcast/selection/checkpoint.hpp"

#include <algorithm>
#include <mutex>
#include <set>

#include "run_identity.hpp"
#include "saved_trees.hpp"
#include "wearcast/core/bytes.hpp"
#include "wearcast/core/names.hpp"
#include "wearcast/io/files.hpp"
#include "wearcast/parallel/job.hpp"
#include "wearcast/parallel/signal_watcher.hpp"

namespace wearcast {
namespace {

constexpr const char* kRunFile = "wearcast";
constexpr double kWorkPerSaving = 40;

std::string owner_of(const std::string& file) { return file.substr(0, file.rfind('-') + 1); }

/// Passes a fit's trees on while holding a mutex, so that another thread may save them.
class LockedRecord final : public GrowthRecord {
 public:
  LockedRecord(GrowthRecord& record, std::mutex& mutex) : record_(record), mutex_(mutex) {}

  Ensemble begin() override { return record_.begin(); }
  void note(const Ensemble& ensemble) override {
    const std::scoped_lock lock(mutex_);
    record_.note(ensemble);
  }

 private:
  GrowthRecord& record_;
  std::mutex& mutex_;
};

}  // namespace

std::string job_name(std::span<const Candidate> series, const std::string& purpose) {
  std::string name = series.back().family->name;
  for (const auto& [parameter, value] : series.back().parameters.values())
    name += fmt::format(" {}={}", parameter, to_string(value));
  for (const Candidate& stage : series) name += fmt::format(" {}", stage.trees());
  return name + ' ' + purpose;
}

struct Checkpoint::State {
  Communicator world;
  CheckpointOptions options;
  CheckpointFiles files;
  std::vector<std::string> notes;
  bool has_trees = false;
  /// Whether this rank has added to the work. Until then the deadline waits, so that every run gets on.
  bool progressed = false;
  /// Why this rank could not save.
  std::string failure;

  // Rank 0's: the results found, and those to be saved with the owners of the trees that they replace.
  std::map<std::string, std::string> results;
  std::string unsaved;
  std::set<std::string> outdated;
  double results_due = seconds_since_start() + options.interval;

  /// The latest job and its trees. They outlast the job, since its result may not be saved yet.
  std::string job;
  std::shared_ptr<SavedTrees> trees;

  /// Guards the unsaved trees and results against the watcher.
  std::mutex mutex;
  /// mpirun kills the ranks a second after its SIGTERM, and a round can take far longer. So on a signal, this
  /// saves what is finished without waiting for the round's end.
  std::jthread watcher;

  State(Communicator all, CheckpointOptions given) : world(std::move(all)), options(std::move(given)) {}

  bool holds_work() const {
    return std::ranges::any_of(files.names(), [](const std::string& name) { return name != kRunFile; });
  }
  bool wants_stop() const {
    return !failure.empty() || was_signalled() || (progressed && seconds_since_start() >= options.deadline);
  }

  /// Returns when the next is due. An error waits until all ranks can end together.
  double attempt(const std::function<void()>& save) {
    const double start = seconds_since_start();
    try {
      const std::scoped_lock lock(mutex);
      save();
    } catch (const Error& error) {
      failure = error.what();
    }
    const double end = seconds_since_start();
    return end + (options.interval > 0 ? std::max(options.interval, kWorkPerSaving * (end - start)) : 0);
  }

  void set_job(const std::string& name, std::shared_ptr<SavedTrees> its_trees) {
    const std::scoped_lock lock(mutex);
    job = name;
    trees = std::move(its_trees);
  }

  void add_result(const std::string& finished_job, std::string_view result) {
    const std::scoped_lock lock(mutex);
    put<char>(unsaved, finished_job);
    put<char>(unsaved, result);
    outdated.insert(SavedTrees::prefix_of(finished_job));
    if (finished_job == job) trees.reset();
    progressed = true;
  }

  /// The caller holds the mutex. Returns whether there were any.
  bool write_results() {
    if (unsaved.empty()) return false;
    files.write(fmt::format("results-{:016x}", checksum(unsaved)), unsaved);
    unsaved.clear();
    for (const std::string& name : files.names()) {
      if (outdated.contains(owner_of(name))) files.remove(name);
    }
    outdated.clear();
    return true;
  }

  void save_results() {
    bool wrote = false;
    const double next = attempt([&] { wrote = write_results(); });
    if (wrote) results_due = next;
  }

  void save_on_signal() {
    const std::scoped_lock lock(mutex);
    try {
      write_results();
      if (trees) trees->save();
    } catch (const std::exception&) {
      // The main thread saves again when it stops, and reports the cause.
      return;
    }
  }

  void open(const std::string& identity) {
    const CheckpointFiles shared{options.folder};
    const std::optional<std::string> saved = holds_work() ? shared.read(kRunFile) : std::nullopt;
    const std::string difference = saved ? difference_between(*saved, identity) : "";
    if (saved && is_computed_otherwise(*saved, identity)) {
      notes.push_back(
          fmt::format("{} is from a version of wearcast that gave other history terms or lives, so its fits "
                      "are done again.",
                      files.folder.string()));
      files.remove_all();
    } else if (!difference.empty()) {
      const std::string finding =
          fmt::format("{} holds another run's work: {}.", files.folder.string(), difference);
      if (!options.replace)
        throw input_error(
            "{} Run that command again to resume it, add --force to discard it, or choose another --out.",
            finding);
      notes.push_back(finding + " Discarded it, because of --force.");
      files.remove_all();
    }
    // The other files' checksums still tell whose they are.
    if (!saved && holds_work())
      notes.push_back(fmt::format("Warning: {} is missing or damaged.", files.path_of(kRunFile).string()));
    std::error_code problem;
    std::filesystem::create_directory(files.folder, problem);
    if (problem) throw run_error("Cannot make the folder {}: {}.", files.folder.string(), problem.message());
    remove_abandoned_files(files.folder);
    if (!saved || !difference.empty()) shared.write(kRunFile, identity);
    load();
  }

  void load() {
    std::set<std::string> under_way;
    for (const std::string& name : files.names()) {
      if (name == kRunFile) continue;
      const std::optional<std::string> bytes = files.read(name);
      if (!bytes) {
        notes.push_back(
            fmt::format("Warning: {} is damaged, so its work is done again.", files.path_of(name).string()));
        files.remove(name);
      } else if (!name.starts_with("results-")) {
        under_way.insert(owner_of(name));
      } else {
        for (std::string_view rest = *bytes; !rest.empty();) {
          std::string& result = results[take<std::string>(rest)];
          result = take<std::string>(rest);
        }
      }
    }
    has_trees = !under_way.empty();
    if (results.empty() && !has_trees) return;
    notes.push_back(fmt::format("Resuming from {}: {} finished, and {} under way.", files.folder.string(),
                                counted(std::ssize(results), "fit"), under_way.size()));
  }
};

Checkpoint::Checkpoint() = default;
Checkpoint::Checkpoint(Checkpoint&&) noexcept = default;

Checkpoint::Checkpoint(const Communicator& world, const Table& table, CheckpointOptions options)
    : state_(std::make_unique<State>(world, std::move(options))) {
  const std::string identity = identity_of(world, table, state_->options.settings);
  state_->files = {state_->options.folder, std::to_string(checksum(identity))};
  world.together([&] {
    try {
      if (world.is_root()) state_->open(identity);
    } catch (const Error&) {
      if (!state_->holds_work()) state_->files.remove_all();
      throw;
    }
  });
  state_->has_trees = world.sum(std::int64_t{state_->has_trees ? 1 : 0}) > 0;
  state_->watcher = watch_for_signal([&state = *state_] { state.save_on_signal(); });
}

Checkpoint::~Checkpoint() {
  if (!state_) return;
  state_->watcher = {};
  if (state_->world.is_root() && !state_->holds_work()) remove();
}

std::vector<std::string> Checkpoint::notes() const {
  return state_ ? state_->notes : std::vector<std::string>();
}

void Checkpoint::run(const Communicator& comm, const std::string& job, const Observer& observer,
                     const std::function<void(const OldFitOptions&)>& work) {
  if (!state_) return work({.observer = observer});
  State& state = *state_;
  const auto trees = std::make_shared<SavedTrees>(comm, state.files, job, state.has_trees);
  state.set_job(job, trees);
  LockedRecord record(*trees, state.mutex);
  double due = seconds_since_start() + state.options.interval;
  const auto save_or_stop = [&](bool goes_on) {
    state.progressed = state.progressed || trees->has_grown();
    if (seconds_since_start() >= due) due = state.attempt([&] { trees->save(); });
    if (comm.sum(std::int64_t{tick() && goes_on ? 0 : 1}) == 0) return true;
    state.attempt([&] { trees->save(); });
    if (comm.size() == state.world.size()) stop();
    throw Error(ExitStatus::stopped, job);
  };
  save_or_stop(true);
  work(
      {.observer = [&](std::int64_t done, std::int64_t limit) { return save_or_stop(observer(done, limit)); },
       .record = &record});
  state.progressed = true;
}

std::optional<std::string> Checkpoint::take_result(const std::string& job) {
  if (!state_ || !state_->results.contains(job)) return std::nullopt;
  return std::move(state_->results.extract(job).mapped());
}

void Checkpoint::keep_result(const std::string& job, std::string_view result) {
  if (!state_) return;
  state_->add_result(job, result);
  tick();
}

bool Checkpoint::tick() {
  if (!state_) return true;
  if (seconds_since_start() >= state_->results_due && state_->failure.empty()) state_->save_results();
  return !state_->wants_stop();
}

void Checkpoint::stop() {
  State& state = *state_;
  state.save_results();
  state.world.together([&] {
    if (!state.failure.empty())
      throw run_error("{} The same command resumes from the last checkpoint.", state.failure);
  });
  const bool signalled = state.world.sum(std::int64_t{was_signalled() ? 1 : 0}) > 0;
  throw Error(ExitStatus::stopped,
              fmt::format("Stopped {}. The work so far is in {}, and the same command resumes it.",
                          signalled ? "on a signal" : "for the time limit", state.files.folder.string()));
}

void Checkpoint::remove() {
  if (!state_) return;
  state_->watcher = {};
  if (state_->world.is_root()) state_->files.remove_all();
}

}  // namespace wearcast
