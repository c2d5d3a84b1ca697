#include "selection/workshop.hpp"

#include <algorithm>
#include <numeric>

namespace wearcast {
namespace {

/// The table as doubles, and the learners' arrays beside it.
double working_bytes(const Table& table) {
  constexpr double kPerCell = sizeof(double) + 2;
  constexpr double kPerRow = 48;
  return static_cast<double>(table.share.total_rows) *
         (kPerCell * static_cast<double>(table.columns.size()) + kPerRow);
}

/// Data that needs several ranks anyway is spread as far as that stays efficient, so that more ranks mean
/// less memory.
int plan_groups(const Bench& spread, double budget, std::size_t most_jobs) {
  constexpr double kEfficientRows = 100000;
  const double bytes = working_bytes(spread.data.table);
  const double efficient_bytes =
      bytes * kEfficientRows / static_cast<double>(spread.data.table.share.total_rows);
  return count_groups(spread.comm.size(), bytes, bytes <= budget ? budget : std::min(budget, efficient_bytes),
                      most_jobs);
}

/// Of all ranks over one group, roughly. A fit's messages cost about as much as 30,000 rows on each rank.
double speed_up(const Table& table, const RankGroups& groups) {
  const double rows = static_cast<double>(table.share.total_rows) / groups.world.size();
  return 0.9 * groups.count * rows / (rows + 30000);
}

}  // namespace

Workshop::Workshop(const Bench& spread, std::size_t most_jobs, const StudyOptions& options)
    : spread_(spread),
      options_(options),
      groups_(spread.comm, plan_groups(spread, options.bytes_per_rank, most_jobs)) {
  if (groups_.count == 1) return;
  const Table& table = spread.data.table;
  const Share share = Share::of(table.share.total_rows, groups_.mine);
  copy_.table = fetch_share(spread.comm, table, share);
  copy_.parts = fetch_share(spread.comm, spread.parts, table.share, share);
  copy_.labels = read_labels(groups_.mine, copy_.table, spread.data.problem);
}

std::vector<Trial> Workshop::run(const std::vector<Job>& jobs, double later) {
  std::vector<std::size_t> order(jobs.size());
  std::iota(order.begin(), order.end(), std::size_t{0});
  std::ranges::stable_sort(order, std::greater(), [&](std::size_t job) { return jobs[job].cost; });
  std::vector<double> costs(jobs.size());
  std::ranges::transform(order, costs.begin(), [&](std::size_t job) { return jobs[job].cost; });
  const double end = std::accumulate(costs.begin(), costs.end(), cost_done_);
  const auto report = [&](double done) {
    share_reported_ = std::max(share_reported_, (cost_done_ + done) / (end + later));
    if (groups_.world.is_root()) options_.progress(share_reported_);
  };

  std::vector<Trial> trials(jobs.size());
  const std::size_t shared =
      groups_.count == 1 ? jobs.size()
                         : count_shared_tasks(costs, groups_.count, speed_up(spread_.data.table, groups_));
  for (const std::size_t job : std::span(order).first(shared)) {
    trials[job] = jobs[job].run(spread_, [&](std::int64_t done, std::int64_t limit) {
      report(jobs[job].cost * static_cast<double>(done) / static_cast<double>(limit));
      return true;
    });
    cost_done_ += jobs[job].cost;
  }

  const Dataset data{spread_.data.problem, copy_.table, copy_.labels};
  const Bench own{groups_.mine, data, copy_.parts, spread_.scoring, spread_.forward};
  std::vector<GroupTask> tasks;
  for (const std::size_t job : std::span(order).subspan(shared)) {
    tasks.push_back({jobs[job].cost,
                     [&, job](const Observer& observer) { return jobs[job].run(own, observer).to_bytes(); }});
  }
  const std::vector<std::string> results = run_tasks(groups_, tasks, report);
  cost_done_ = end;
  if (!groups_.world.is_root()) return {};
  for (std::size_t task = 0; task < tasks.size(); ++task)
    trials[order[shared + task]] = Trial::from_bytes(results[task]);
  return trials;
}

}  // namespace wearcast
