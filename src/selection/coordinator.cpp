#include "wearcast/selection/coordinator.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace wearcast {
namespace {

int group_of(int rank, int ranks, int groups) {
  return static_cast<int>(std::int64_t{rank} * groups / ranks);
}

/// Rank 0's books. Tasks are known by their turn: group g starts on turn g unasked, and a turn past the
/// last task tells a group to stop.
class Dispatcher {
 public:
  Dispatcher(const RankGroups& groups, const std::vector<GroupTask>& tasks,
             const std::vector<std::size_t>& order)
      : groups_(groups),
        tasks_(tasks),
        order_(order),
        results_(tasks.size()),
        turns_(static_cast<std::size_t>(groups.count)),
        next_turn_(turns_.size()) {
    std::iota(turns_.begin(), turns_.end(), std::size_t{0});
  }

  /// Files a group's result and returns its next turn.
  std::size_t finish(int group, std::string result) {
    std::size_t& turn = turns_[static_cast<std::size_t>(group)];
    results_[order_[turn]] = std::move(result);
    cost_done_ += tasks_[order_[turn]].cost;
    ++finished_;
    return turn = next_turn_++;
  }

  void answer(Message message) {
    const int group = group_of(message.source, groups_.world.size(), groups_.count);
    groups_.world.send(message.source, std::to_string(finish(group, std::move(message.bytes))));
  }

  bool all_finished() const { return finished_ == tasks_.size(); }
  double cost_done() const { return cost_done_; }
  double cost_running() const {
    double cost = 0;
    for (const std::size_t turn : turns_) cost += turn < order_.size() ? tasks_[order_[turn]].cost : 0;
    return cost;
  }
  std::vector<std::string> take_results() { return std::move(results_); }

 private:
  const RankGroups& groups_;
  const std::vector<GroupTask>& tasks_;
  const std::vector<std::size_t>& order_;
  std::vector<std::string> results_;
  std::vector<std::size_t> turns_;
  std::size_t next_turn_;
  std::size_t finished_ = 0;
  double cost_done_ = 0;
};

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

std::vector<std::string> run_tasks(const RankGroups& groups, const std::vector<GroupTask>& tasks,
                                   const std::function<void(double)>& progress) {
  const Communicator& world = groups.world;
  std::vector<std::size_t> order(tasks.size());
  std::iota(order.begin(), order.end(), std::size_t{0});
  std::ranges::stable_sort(order, std::greater(), [&](std::size_t task) { return tasks[task].cost; });
  Dispatcher dispatcher(groups, tasks, order);

  for (auto turn = static_cast<std::size_t>(groups.index); turn < tasks.size();) {
    const GroupTask& task = tasks[order[turn]];
    const Observer serve = [&](std::int64_t done, std::int64_t limit) {
      while (auto message = world.try_receive()) dispatcher.answer(std::move(*message));
      // The other groups are taken to be as far with their tasks as this one.
      progress(dispatcher.cost_done() +
               dispatcher.cost_running() * static_cast<double>(done) / static_cast<double>(limit));
      return true;
    };
    std::string result = task.run(world.is_root() ? serve : keep_going);
    std::string next;
    if (world.is_root()) {
      serve(0, 1);
      next = std::to_string(dispatcher.finish(0, std::move(result)));
      progress(dispatcher.cost_done());
    } else if (groups.mine.is_root()) {
      world.send(0, result);
      next = world.receive(0).bytes;
    }
    groups.mine.broadcast(next);
    turn = std::stoul(next);
  }
  while (world.is_root() && !dispatcher.all_finished()) {
    dispatcher.answer(world.receive());
    progress(dispatcher.cost_done());
  }
  // Or a group's first result of the next round could reach this round's dispatcher.
  world.barrier();
  return dispatcher.take_results();
}

}  // namespace wearcast
