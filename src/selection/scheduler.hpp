#pragma once

#include "trial.hpp"
#include "wearcast/selection/coordinator.hpp"
#include "wearcast/selection/study.hpp"

namespace wearcast {

/// A fit that gives the same result on any ranks.
struct Job {
  /// What a checkpoint knows it by.
  std::string name;
  double cost = 1;
  std::function<Trial(const FitContext&, const FitOptions&)> run;
};

/// Decides where a study's fits run: on a group of ranks with its own copy of the data, or on all ranks.
class Scheduler {
 public:
  /// Collective. `all_ranks` is the data as all ranks share it.
  Scheduler(const FitContext& all_ranks, int groups, const StudyOptions& options);

  int group_count() const { return groups_.count; }

  /// Collective. Only rank 0 gets the results. `later` is the cost of the work that will follow.
  std::vector<Trial> run(const std::vector<Job>& jobs, double later);

 private:
  /// A group's share of the data. The labels refer to the table.
  struct Copy {
    Table table;
    Buffer<double> parts;
    Labels labels;
  };

  /// The positions of the jobs that the checkpoint has no result of, the costliest first. Rank 0 gets the
  /// saved results of the others in `trials`.
  std::vector<std::size_t> unfinished(const std::vector<Job>& jobs, std::vector<Trial>& trials);

  const FitContext& all_ranks_;
  const StudyOptions& options_;
  Checkpoint off_;
  Checkpoint& checkpoint_;
  RankGroups groups_;
  /// Empty if there is one group.
  Copy copy_;
  double cost_done_ = 0;
  double share_reported_ = 0;
};

}  // namespace wearcast
