#include "wearcast/scaling/measurement.hpp"

#include <algorithm>
#include <cmath>

#include "wearcast/core/random.hpp"

namespace wearcast {
namespace {

double mean_of(const Communicator& comm, double value) {
  ExactSum sum;
  sum.add(value);
  return comm.sum(sum) / comm.size();
}

/// Rank 0 gets the model's text.
std::string time_once(const Communicator& comm, const BenchWorkload& workload, const Dataset& data,
                      double tree_share, Measurement& found) {
  std::string model;
  double own_seconds = 0;
  const Traffic traffic = comm.measure([&](const Communicator& measured) {
    comm.barrier();
    const double start = wall_seconds();
    model = workload.run(measured, data, tree_share);
    own_seconds = wall_seconds() - start;
  });
  found.seconds = comm.max(own_seconds);
  found.communicating_seconds = mean_of(comm, traffic.communicating_seconds);
  found.waiting_seconds = mean_of(comm, traffic.waiting_seconds + (found.seconds - own_seconds));
  found.computing_seconds = found.seconds - found.communicating_seconds - found.waiting_seconds;
  found.bytes_sent = comm.sum(traffic.bytes_sent);
  found.model_hash = hash_text(model);
  return model;
}

/// One workload and one kind of scaling, over all rank counts.
class ScalingSeries {
 public:
  ScalingSeries(const ScalingPlan& plan, const BenchWorkload& workload, bool is_weak)
      : plan_(plan), workload_(workload), is_weak_(is_weak), repeats_(plan.rank_counts.size()) {}

  /// Collective over the ranks that are measured.
  void measure(const Communicator& comm, std::size_t step) {
    const auto share_of = [&](std::int64_t rows) {
      return std::llround(static_cast<double>(rows) * workload_.row_share);
    };
    Measurement found{.work = workload_.name,
                      .is_weak = is_weak_,
                      .ranks = comm.size(),
                      .rows = is_weak_ ? share_of(plan_.rows_per_rank) * comm.size() : share_of(plan_.rows)};
    const Problem problem = generated_problem(workload_);
    const Table table = generate_rows(Share::of(found.rows, comm), workload_.has_events);
    const Labels labels = read_labels(comm, table, problem);
    const std::string model = time_once(comm, workload_, {problem, table, labels}, plan_.tree_share, found);
    if (first_model_.empty()) first_model_ = model;
    found.same_model = is_weak_ || model == first_model_;
    repeats_[step].push_back(found);
  }

  /// Rank 0 only.
  Measurement result(std::size_t step) const {
    Measurement found = median(step);
    const Measurement first = median(0);
    found.speed_up =
        first.seconds / found.seconds * static_cast<double>(found.rows) / static_cast<double>(first.rows);
    found.efficiency = found.speed_up * first.ranks / found.ranks;
    found.same_model = std::ranges::all_of(repeats_[step], &Measurement::same_model);
    return found;
  }

 private:
  Measurement median(std::size_t step) const {
    std::vector<Measurement> sorted = repeats_[step];
    std::ranges::sort(sorted, {}, &Measurement::seconds);
    return sorted[sorted.size() / 2];
  }

  const ScalingPlan& plan_;
  const BenchWorkload& workload_;
  bool is_weak_;
  std::vector<std::vector<Measurement>> repeats_;
  std::string first_model_;
};

void measure_series(const Communicator& world, const ScalingPlan& plan, ScalingSeries& series,
                    const std::function<void(const Measurement&)>& report) {
  // The rank counts take turns, so that a slow spell of the machine does not fall on one of them alone.
  for (std::int64_t repeat = 1; repeat <= plan.repeats; ++repeat) {
    for (std::size_t step = 0; step < plan.rank_counts.size(); ++step) {
      const bool takes_part = world.rank() < plan.rank_counts[step];
      const Communicator comm = world.split(takes_part ? 0 : 1);
      if (takes_part) series.measure(comm, step);
      if (world.is_root() && repeat == plan.repeats) report(series.result(step));
      world.sleeping_barrier();
    }
  }
}

}  // namespace

std::vector<int> doubling_up_to(int ranks) {
  std::vector<int> counts;
  for (int count = 1; count < ranks; count *= 2) counts.push_back(count);
  counts.push_back(ranks);
  return counts;
}

std::vector<Measurement> measure_scaling(const Communicator& world, const ScalingPlan& plan,
                                         const std::function<void(const Measurement&)>& report) {
  std::vector<Measurement> all;
  for (const bool is_weak : {false, true}) {
    if ((is_weak ? plan.rows_per_rank : plan.rows) == 0) continue;
    for (const BenchWorkload* workload : plan.workloads) {
      ScalingSeries series(plan, *workload, is_weak);
      measure_series(world, plan, series, [&](const Measurement& found) { report(all.emplace_back(found)); });
    }
  }
  return all;
}

}  // namespace wearcast
