#include "wearcast/scaling/measurement.hpp"

#include <algorithm>
#include <cmath>

#include "wearcast/core/random.hpp"
#include "wearcast/parallel/observed_self.hpp"

namespace wearcast {
namespace {

double mean_of(const Communicator& comm, double value) {
  ExactSum sum;
  sum.add(value);
  return comm.sum(sum) / comm.size();
}

/// Fills in the times and the bytes.
void time_once(const Communicator& comm, const std::function<void(const Communicator&)>& work,
               Measurement& found) {
  double own_seconds = 0;
  const Traffic traffic = comm.measure([&](const Communicator& measured) {
    comm.barrier();
    const double start = wall_seconds();
    work(measured);
    own_seconds = wall_seconds() - start;
  });
  found.seconds = comm.max(own_seconds);
  found.communicating_seconds = mean_of(comm, traffic.communicating_seconds);
  found.waiting_seconds = mean_of(comm, traffic.waiting_seconds + (found.seconds - own_seconds));
  found.computing_seconds = found.seconds - found.communicating_seconds - found.waiting_seconds;
  found.bytes_sent = comm.sum(traffic.bytes_sent);
}

/// The generated rows of one rank of `comm`.
struct GeneratedRows {
  GeneratedRows(const Communicator& comm, const BenchWorkload& workload, std::int64_t total_rows)
      : problem(generated_problem(workload)),
        table(generate_rows(Share::of(total_rows, comm), workload)),
        labels(read_labels(comm, table, problem)) {}

  Dataset dataset() const { return {problem, table, labels}; }

  Problem problem;
  Table table;
  Labels labels;
};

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
    const std::string model = time_fit(comm, found);
    if (first_model_.empty()) first_model_ = model;
    found.model_hash = hash_text(model);
    found.same_model = is_weak_ || model == first_model_;
    if (is_weak_ && plan_.has_control) found.control = time_control(comm, found.rows / comm.size());
    repeats_[step].push_back(found);
  }

  /// Rank 0 only.
  Measurement result(std::size_t step) const {
    Measurement found = median(step, &Measurement::seconds);
    const Measurement first = median(0, &Measurement::seconds);
    found.speed_up =
        first.seconds / found.seconds * static_cast<double>(found.rows) / static_cast<double>(first.rows);
    found.efficiency = found.speed_up * first.ranks / found.ranks;
    found.same_model = std::ranges::all_of(repeats_[step], &Measurement::same_model);
    found.control =
        median(step, [](const Measurement& one) { return one.control.value_or(Control{}).seconds; }).control;
    return found;
  }

 private:
  /// Rank 0 gets the model's text.
  std::string time_fit(const Communicator& comm, Measurement& found) const {
    const GeneratedRows rows(comm, workload_, found.rows);
    std::string model;
    const auto fit = [&](const Communicator& measured) {
      model = workload_.run(measured, rows.dataset(), plan_.tree_share);
    };
    time_once(comm, fit, found);
    return model;
  }

  Control time_control(const Communicator& comm, std::int64_t rows_per_rank) const {
    // With the same rows, all ranks come to the same number of barriers.
    const GeneratedRows rows(Communicator::self(), workload_, rows_per_rank);
    std::int64_t barriers = 0;
    const auto fit_alone = [&](const Communicator& measured) {
      const Communicator alone = observed_self([&] {
        measured.barrier();
        ++barriers;
      });
      workload_.run(alone, rows.dataset(), plan_.tree_share);
    };
    Measurement found;
    time_once(comm, fit_alone, found);
    return {found.seconds, found.computing_seconds, found.communicating_seconds, barriers};
  }

  Measurement median(std::size_t step, const std::function<double(const Measurement&)>& seconds_of) const {
    std::vector<Measurement> sorted = repeats_[step];
    std::ranges::sort(sorted, {}, seconds_of);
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
