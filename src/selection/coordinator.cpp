#include "wearcast/selection/coordinator.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

#include "wearcast/core/error.hpp"

namespace wearcast {
namespace {

int group_of(int rank, int ranks, int groups) {
  return static_cast<int>(std::int64_t{rank} * groups / ranks);
}

constexpr std::size_t kNoTask = std::numeric_limits<std::size_t>::max();

/// Rank 0's record of which group runs which task. Group g starts on task g unasked. After each task, its
/// first rank gets one message with the next, or `kNoTask`. That answers its report, or comes early to ask
/// for a stop.
class Dispatcher {
 public:
  Dispatcher(const RankGroups& groups, const std::vector<GroupTask>& tasks,
             const std::function<void(std::size_t, std::string_view)>& on_result)
      : groups_(groups),
        tasks_(tasks),
        on_result_(on_result),
        running_(std::min(tasks.size(), static_cast<std::size_t>(groups.count))),
        next_(running_.size()) {
    std::iota(running_.begin(), running_.end(), std::size_t{0});
  }

  /// Records a group's report, which is empty if it stopped, and returns its next task.
  std::size_t finish(int group, std::string_view report) {
    std::size_t& task = running_[static_cast<std::size_t>(group)];
    if (report.empty()) {
      stop();
    } else {
      on_result_(task, report.substr(0, report.size() - 1));
      cost_done_ += tasks_[task].cost;
      ++finished_;
    }
    return task = stopping_ || next_ == tasks_.size() ? kNoTask : next_++;
  }

  void answer_all() {
    while (const auto message = groups_.world.try_receive()) {
      const std::size_t next =
          finish(group_of(message->source, groups_.world.size(), groups_.count), message->bytes);
      if (!stopping_) groups_.world.send(message->source, std::to_string(next));
    }
  }

  void stop() {
    if (std::exchange(stopping_, true)) return;
    for (int rank = 1; rank < groups_.world.size(); ++rank) {
      const auto group = static_cast<std::size_t>(group_of(rank, groups_.world.size(), groups_.count));
      const bool is_first =
          group != static_cast<std::size_t>(group_of(rank - 1, groups_.world.size(), groups_.count));
      if (is_first && group < running_.size() && running_[group] != kNoTask)
        groups_.world.send(rank, std::to_string(kNoTask));
    }
  }

  bool is_stopping() const { return stopping_; }
  bool all_idle() const { return std::ranges::count(running_, kNoTask) == std::ssize(running_); }
  bool all_finished() const { return finished_ == tasks_.size(); }
  /// The cost of the work so far, if each running task is `share` done.
  double cost_done(double share) const {
    double cost = cost_done_;
    for (const std::size_t task : running_) cost += task == kNoTask ? 0 : share * tasks_[task].cost;
    return cost;
  }

 private:
  const RankGroups& groups_;
  const std::vector<GroupTask>& tasks_;
  const std::function<void(std::size_t, std::string_view)>& on_result_;
  /// By group.
  std::vector<std::size_t> running_;
  std::size_t next_;
  std::size_t finished_ = 0;
  double cost_done_ = 0;
  bool stopping_ = false;
};

/// The result and one more byte, or nothing if the task stopped.
std::string report_of(const GroupTask& task, const Observer& observer) {
  try {
    return task.run(observer) + '.';
  } catch (const Error& error) {
    if (error.status() != ExitStatus::stopped) throw;
    return {};
  }
}

}  // namespace

RankGroups::RankGroups(const Communicator& all, int groups)
    : world(all),
      mine(all.split(group_of(all.rank(), all.size(), groups))),
      count(groups),
      index(group_of(all.rank(), all.size(), groups)) {}

int count_groups(int ranks, double bytes, double bytes_per_rank, std::size_t tasks) {
  const double fitting = std::floor(ranks / std::max(1.0, std::ceil(bytes / bytes_per_rank)));
  return static_cast<int>(std::max(1.0, std::min(fitting, static_cast<double>(tasks))));
}

std::size_t count_shared_tasks(std::span<const double> costs, int groups, double speed_up) {
  // With this many tasks for each group, the wait at the end does not matter.
  constexpr std::size_t kPlenty = 10;
  const auto count = static_cast<std::size_t>(groups);
  if (count == 1 || costs.size() > kPlenty * count) return 0;
  std::vector<double> times;
  double shared_cost = 0;
  for (std::size_t shared = 0; shared <= std::min(costs.size(), kPlenty + count); ++shared) {
    std::vector<double> ends(count);
    for (const double cost : costs.subspan(shared)) {
      std::ranges::pop_heap(ends, std::greater());
      ends.back() += cost;
      std::ranges::push_heap(ends, std::greater());
    }
    times.push_back(shared_cost / speed_up + std::ranges::max(ends));
    if (shared < costs.size()) shared_cost += costs[shared];
  }
  return static_cast<std::size_t>(std::ranges::min_element(times) - times.begin());
}

bool run_tasks(const RankGroups& groups, const std::vector<GroupTask>& tasks,
               const std::function<void(std::size_t, std::string_view)>& on_result,
               const std::function<bool(double)>& on_progress) {
  const Communicator& world = groups.world;
  Dispatcher dispatcher(groups, tasks, on_result);
  const Observer serve = [&](std::int64_t done, std::int64_t limit) {
    dispatcher.answer_all();
    // The other groups are taken to be as far with their tasks as this one.
    if (!on_progress(dispatcher.cost_done(static_cast<double>(done) / static_cast<double>(limit))))
      dispatcher.stop();
    return !dispatcher.is_stopping();
  };
  std::optional<Message> answer;
  const Observer listen = [&](std::int64_t /*done*/, std::int64_t /*limit*/) {
    if (!answer && groups.mine.is_root()) answer = world.try_receive();
    return !answer;
  };

  for (auto task = static_cast<std::size_t>(groups.index); task < tasks.size();) {
    const std::string report = report_of(tasks[task], world.is_root() ? serve : listen);
    std::string next;
    if (world.is_root()) {
      serve(0, 1);
      next = std::to_string(dispatcher.finish(0, report));
    } else if (groups.mine.is_root()) {
      world.send(0, report);
      next = answer ? answer->bytes : world.receive(0).bytes;
    }
    groups.mine.broadcast(next);
    task = std::stoul(next);
  }
  for (bool waits = world.is_root(); waits; waits = !dispatcher.all_idle()) serve(0, 1);
  // This also keeps a group's first report of the next round from this round's dispatcher.
  return world.sum(std::int64_t{world.is_root() && !dispatcher.all_finished() ? 1 : 0}) == 0;
}

}  // namespace wearcast
