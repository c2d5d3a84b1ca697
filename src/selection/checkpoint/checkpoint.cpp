#include "wearcast/selection/checkpoint.hpp"

#include <algorithm>
#include <mutex>
#include <set>

#include "checkpoint/run_identity.hpp"
#include "checkpoint/saved_progress.hpp"
#include "wearcast/core/bytes.hpp"
#include "wearcast/core/message.hpp"
#include "wearcast/core/names.hpp"
#include "wearcast/io/files.hpp"
#include "wearcast/parallel/job.hpp"
#include "wearcast/parallel/signal_watcher.hpp"

namespace wearcast {
namespace {

constexpr const char* kRunFile = "wearcast";
constexpr double kWorkPerSaving = 40;

std::string owner_of(const std::string& file) { return file.substr(0, file.rfind('-') + 1); }

}  // namespace

std::string job_name(std::span<const Candidate> series, const std::string& purpose) {
  std::string name = series.back().family->name;
  for (const auto& [parameter, value] : series.back().parameters.values()) {
    const Parameter& declared = *series.back().family->parameter(parameter);
    if (!declared.is_after_version_1 || value != declared.default_value)
      name += fmt::format(" {}={}", parameter, to_string(value));
  }
  for (const Candidate& stage : series) name += fmt::format(" {}", stage.traits().rounds);
  return name + ' ' + purpose;
}

struct Checkpoint::State {
  Communicator world;
  CheckpointOptions options;
  CheckpointFiles files;
  Warnings warnings;
  bool has_progress = false;
  /// Whether this rank has added to the work. Until then the deadline waits, so that every run gets on.
  bool progressed = false;
  /// Why this rank could not save.
  std::string failure;

  // On rank 0: the results that were found, those not yet saved, and the prefixes of the progress files that
  // these replace.
  std::map<std::string, std::string> results;
  std::string unsaved;
  std::set<std::string> outdated;
  double results_due = seconds_since_start() + options.interval;

  /// The latest job and its progress, which outlasts the job since its result may not be saved yet.
  std::string job;
  std::shared_ptr<SavedProgress> progress;

  /// Guards the unsaved progress and results against the watcher.
  std::mutex mutex;
  /// mpirun kills the ranks a second after its SIGTERM, and a round can take far longer. So on a signal, this
  /// saves what is finished without waiting for the round's end.
  std::jthread watcher;

  State(Communicator all, CheckpointOptions given) : world(std::move(all)), options(std::move(given)) {}

  void warn(std::string text) { warnings.push_back({WarningKind::checkpoint, std::move(text)}); }

  bool holds_work() const {
    return std::ranges::any_of(files.names(), [](const std::string& name) { return name != kRunFile; });
  }
  bool wants_stop() const {
    return !failure.empty() || was_signalled() || (progressed && seconds_since_start() >= options.deadline);
  }

  /// Runs `save`, and returns when the next saving is due. An error waits until all ranks can end together.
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

  void set_job(const std::string& name, std::shared_ptr<SavedProgress> its_progress) {
    const std::scoped_lock lock(mutex);
    job = name;
    progress = std::move(its_progress);
  }

  void add_result(const std::string& finished_job, std::string_view result) {
    const std::scoped_lock lock(mutex);
    put<char>(unsaved, finished_job);
    put<char>(unsaved, result);
    outdated.insert(SavedProgress::prefix_of(finished_job));
    if (finished_job == job) progress.reset();
    progressed = true;
  }

  /// The caller holds the mutex. Returns whether there were any results to write.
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
      if (progress) progress->save();
    } catch (const std::exception&) {
      // The main thread saves again when it stops, and reports the cause.
      return;
    }
  }

  void open(const std::string& identity) {
    const CheckpointFiles shared{options.folder};
    int version = 0;
    const std::optional<std::string> saved = holds_work() ? shared.read(kRunFile, &version) : std::nullopt;
    const std::string difference = saved ? difference_between(*saved, identity) : "";
    const bool is_outdated =
        saved && version == 1 &&
        (difference.empty() ? options.kept_of_version_1 == CheckpointOptions::Kept::nothing
                            : is_computed_otherwise(*saved, identity));
    if (is_outdated) {
      warn(fmt::format("{} is from a version of wearcast that gave other {}, so its fits are done again.",
                       files.folder.string(),
                       difference.empty() ? "random draws" : "history terms or lives"));
      files.remove_all();
    } else if (!difference.empty()) {
      const std::string finding =
          fmt::format("{} holds another run's work: {}.", files.folder.string(), difference);
      if (!options.replace)
        throw input_error(
            "{} Run that command again to resume it, add [[force]] to discard it, or choose another [[out]].",
            finding);
      warn(finding + message(" Discarded it, because of [[force]]."));
      files.remove_all();
    }
    // The other files' checksums still tell whose they are.
    if (!saved && holds_work())
      warn(fmt::format("Warning: {} is missing or damaged.", files.path_of(kRunFile).string()));
    std::error_code problem;
    std::filesystem::create_directory(files.folder, problem);
    if (problem) throw run_error("Cannot make the folder {}: {}.", files.folder.string(), problem.message());
    remove_abandoned_files(files.folder);
    if (!saved || is_outdated || !difference.empty()) shared.write(kRunFile, identity);
    load();
  }

  void load() {
    std::set<std::string> under_way;
    bool has_outdated_fit = false;
    for (const std::string& name : files.names()) {
      if (name == kRunFile) continue;
      int version = 0;
      const std::optional<std::string> bytes = files.read(name, &version);
      if (!bytes) {
        warn(fmt::format("Warning: {} is damaged, so its work is done again.", files.path_of(name).string()));
        files.remove(name);
      } else if (name.starts_with("results-")) {
        for (std::string_view rest = *bytes; !rest.empty();) {
          std::string& result = results[take<std::string>(rest)];
          result = take<std::string>(rest);
        }
      } else if (version == 1 && options.kept_of_version_1 != CheckpointOptions::Kept::everything) {
        has_outdated_fit = true;
        files.remove(name);
      } else {
        under_way.insert(owner_of(name));
      }
    }
    if (has_outdated_fit)
      warn(
          fmt::format("{} is from a version of wearcast that grew other trees on this data, so its "
                      "unfinished fits start again.",
                      files.folder.string()));
    has_progress = !under_way.empty();
    if (results.empty() && !has_progress) return;
    warn(fmt::format("Resuming from {}: {} finished, and {} under way.", files.folder.string(),
                     counted(std::ssize(results), "fit"), under_way.size()));
  }
};

Checkpoint::Checkpoint() = default;
Checkpoint::Checkpoint(Checkpoint&&) noexcept = default;

Checkpoint::Checkpoint(const Communicator& world, const Table& table, CheckpointOptions options)
    : state_(std::make_unique<State>(world, std::move(options))) {
  const std::string identity =
      identity_of(world, table, state_->options.settings, state_->options.ignored_column);
  state_->files = {state_->options.folder, std::to_string(checksum(identity))};
  world.together([&] {
    try {
      if (world.is_root()) state_->open(identity);
    } catch (const Error&) {
      if (!state_->holds_work()) state_->files.remove_all();
      throw;
    }
  });
  state_->has_progress = world.sum(std::int64_t{state_->has_progress ? 1 : 0}) > 0;
  state_->watcher = watch_for_signal([&state = *state_] { state.save_on_signal(); });
}

Checkpoint::~Checkpoint() {
  if (!state_) return;
  state_->watcher = {};
  if (state_->world.is_root() && !state_->holds_work()) remove();
}

Warnings Checkpoint::warnings() const { return state_ ? state_->warnings : Warnings(); }

void Checkpoint::run(const Communicator& comm, const std::string& job, const Observer& observer,
                     const std::function<void(const FitOptions&)>& work) {
  if (!state_) return work({.observer = observer});
  State& state = *state_;
  const auto progress =
      std::make_shared<SavedProgress>(comm, state.files, job, state.has_progress, state.mutex);
  state.set_job(job, progress);
  double due = seconds_since_start() + state.options.interval;
  const auto save_or_stop = [&](bool goes_on) {
    state.progressed = state.progressed || progress->has_advanced();
    if (seconds_since_start() >= due) due = state.attempt([&] { progress->save(); });
    if (comm.sum(std::int64_t{tick() && goes_on ? 0 : 1}) == 0) return true;
    state.attempt([&] { progress->save(); });
    if (comm.size() == state.world.size()) stop();
    throw Error(ExitStatus::stopped, job);
  };
  save_or_stop(true);
  work(
      {.observer = [&](std::int64_t done, std::int64_t limit) { return save_or_stop(observer(done, limit)); },
       .checkpoint = progress.get()});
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
