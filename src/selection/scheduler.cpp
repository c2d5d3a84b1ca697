#include "scheduler.hpp"

#include <algorithm>
#include <numeric>

namespace wearcast {
namespace {

/// Roughly how many times as fast all ranks are as one group. A fit's messages cost about as much as 30,000
/// rows on each rank.
double speed_up(const Table& table, const RankGroups& groups) {
  const double rows = static_cast<double>(table.share.total_rows) / groups.world.size();
  return 0.9 * groups.count * rows / (rows + 30000);
}

}  // namespace

Scheduler::Scheduler(const FitContext& all_ranks, int groups, const StudyOptions& options)
    : all_ranks_(all_ranks),
      options_(options),
      checkpoint_(options.checkpoint != nullptr ? *options.checkpoint : off_),
      groups_(all_ranks.comm, groups) {
  if (groups_.count == 1) return;
  const Table& table = all_ranks.data.table;
  const Share share = Share::of(table.share.total_rows, groups_.mine);
  copy_.table = fetch_share(all_ranks.comm, table, share);
  copy_.parts = fetch_share(all_ranks.comm, all_ranks.parts, table.share, share);
  copy_.labels = read_labels(groups_.mine, copy_.table, all_ranks.data.problem);
}

std::vector<std::size_t> Scheduler::unfinished(const std::vector<Job>& jobs, std::vector<Trial>& trials) {
  std::vector<std::int64_t> finished(jobs.size());
  for (std::size_t job = 0; job < jobs.size(); ++job) {
    if (const auto result = checkpoint_.take_result(jobs[job].name)) {
      Trial trial = Trial::from_bytes(*result);
      // Its model file would have no bounds, and its scores would leave censored rows out or lack the filter.
      if (trial.is_of_version_1 &&
          (!trial.model.empty() || all_ranks_.scoring.censoring || all_ranks_.has_rising_labels))
        continue;
      trials[job] = std::move(trial);
      finished[job] = 1;
    }
  }
  groups_.world.max(finished);
  std::vector<std::size_t> order(jobs.size());
  std::iota(order.begin(), order.end(), std::size_t{0});
  std::erase_if(order, [&](std::size_t job) { return finished[job] != 0; });
  std::ranges::stable_sort(order, std::greater(), [&](std::size_t job) { return jobs[job].cost; });
  return order;
}

std::vector<Trial> Scheduler::run(const std::vector<Job>& jobs, double later) {
  std::vector<Trial> trials(jobs.size());
  const std::vector<std::size_t> order = unfinished(jobs, trials);
  std::vector<double> costs(order.size());
  std::ranges::transform(order, costs.begin(), [&](std::size_t job) { return jobs[job].cost; });
  const double end = std::accumulate(costs.begin(), costs.end(), cost_done_);
  const auto report = [&](double done) {
    share_reported_ = std::max(share_reported_, (cost_done_ + done) / (end + later));
    if (groups_.world.is_root()) options_.progress(share_reported_);
  };
  const auto run_job = [&](std::size_t job, const FitContext& context, const Observer& observer) {
    std::string result;
    checkpoint_.run(context.comm, jobs[job].name, observer,
                    [&](const FitOptions& options) { result = jobs[job].run(context, options).to_bytes(); });
    return result;
  };
  const auto keep = [&](std::size_t job, std::string_view result) {
    trials[job] = Trial::from_bytes(result);
    checkpoint_.keep_result(jobs[job].name, result);
  };

  const std::size_t shared =
      groups_.count == 1 ? order.size()
                         : count_shared_tasks(costs, groups_.count, speed_up(all_ranks_.data.table, groups_));
  for (const std::size_t job : std::span(order).first(shared)) {
    const std::string result = run_job(job, all_ranks_, [&](std::int64_t done, std::int64_t limit) {
      report(jobs[job].cost * static_cast<double>(done) / static_cast<double>(limit));
      return true;
    });
    if (groups_.world.is_root()) keep(job, result);
    cost_done_ += jobs[job].cost;
  }

  const Dataset data{all_ranks_.data.problem, copy_.table, copy_.labels};
  const FitContext own{groups_.mine,          data,
                       copy_.parts,           all_ranks_.scoring,
                       all_ranks_.forward,    all_ranks_.sample,
                       all_ranks_.metric,     all_ranks_.life_models,
                       all_ranks_.adjustments};
  std::vector<GroupTask> tasks;
  for (const std::size_t job : std::span(order).subspan(shared))
    tasks.push_back(
        {jobs[job].cost, [&, job](const Observer& observer) { return run_job(job, own, observer); }});
  const auto on_result = [&](std::size_t task, std::string_view result) {
    keep(order[shared + task], result);
  };
  const auto on_progress = [&](double done) {
    report(done);
    return checkpoint_.tick();
  };
  if (!run_tasks(groups_, tasks, on_result, on_progress)) checkpoint_.stop();
  cost_done_ = end;
  return groups_.world.is_root() ? std::move(trials) : std::vector<Trial>();
}

}  // namespace wearcast
