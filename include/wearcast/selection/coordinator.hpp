#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "wearcast/core/observer.hpp"
#include "wearcast/parallel/communicator.hpp"

namespace wearcast {

/// The world divided into groups of neighbouring ranks. Each group runs one task at a time.
struct RankGroups {
  Communicator world;
  Communicator mine;
  int count = 1;
  int index = 0;

  RankGroups(const Communicator& all, int groups);
};

/// As many groups as can each hold `bytes` within `bytes_per_rank`, but no more than there are tasks.
int count_groups(int ranks, double bytes, double bytes_per_rank, std::size_t tasks);

/// How many of the tasks, whose `costs` descend, should run on all ranks instead of leaving groups idle at
/// the end. All ranks together are `speed_up` times as fast as one group.
std::size_t count_shared_tasks(std::span<const double> costs, int groups, double speed_up);

struct GroupTask {
  /// Its expected time, relative to the other tasks.
  double cost = 1;
  /// Collective over a group. It must call the observer often, since rank 0 hands out tasks from there. The
  /// result of the group's first rank counts. On that rank alone, the observer may ask for a stop. To stop,
  /// all ranks of the group throw an `Error` of that status.
  std::function<std::string(const Observer&)> run;
};

/// Collective over the world. Rank 0 hands out the tasks in order, and works too. It calls `on_result` for
/// each, and often `on_progress` with the cost of the work so far. If that returns false or a task stops, all
/// groups are asked to. Returns whether every task was finished.
bool run_tasks(const RankGroups& groups, const std::vector<GroupTask>& tasks,
               const std::function<void(std::size_t, std::string_view)>& on_result,
               const std::function<bool(double)>& on_progress);

}  // namespace wearcast
