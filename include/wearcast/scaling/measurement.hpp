#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "wearcast/scaling/workloads.hpp"

namespace wearcast {

struct ScalingPlan {
  std::vector<const BenchWorkload*> workloads;
  /// Ascending. The first is what the others are compared with.
  std::vector<int> rank_counts;
  /// The rows of all ranks together, for strong scaling. 0 leaves that out.
  std::int64_t rows = 0;
  /// For weak scaling. 0 leaves that out.
  std::int64_t rows_per_rank = 0;
  double tree_share = 1;
  std::int64_t repeats = 1;
  /// Whether weak scaling also times a `Control`.
  bool has_control = false;
};

/// The same work without the messages: every rank fits the same rows on its own, and waits for the others in
/// a barrier wherever the fit has a collective. What this loses is due to the machine, such as its uneven
/// speed.
struct Control {
  double seconds = 0;
  /// The ranks' means, as in `Measurement`.
  double computing_seconds = 0;
  double communicating_seconds = 0;
  std::int64_t barriers = 0;
};

/// The repeat of median time, of one workload on one number of ranks.
struct Measurement {
  std::string work;
  bool is_weak = false;
  int ranks = 0;
  std::int64_t rows = 0;
  double seconds = 0;
  /// The ranks' means. They add up to `seconds`.
  double computing_seconds = 0;
  double communicating_seconds = 0;
  double waiting_seconds = 0;
  /// The total of all ranks.
  std::int64_t bytes_sent = 0;
  /// Rows per second, over those of the first rank count.
  double speed_up = 1;
  double efficiency = 1;
  std::uint64_t model_hash = 0;
  /// In strong scaling, whether every repeat gave the bytes that the first rank count gave.
  bool same_model = true;
  /// The repeat of median time.
  std::optional<Control> control;

  const char* scaling() const { return is_weak ? "weak" : "strong"; }
};

/// 1, 2, 4 and so on, and last `ranks`.
std::vector<int> doubling_up_to(int ranks);

/// Collective. Each measurement runs on the world's first ranks, while the others sleep. Only rank 0 gets the
/// results, and calls `report` with each.
std::vector<Measurement> measure_scaling(const Communicator& world, const ScalingPlan& plan,
                                         const std::function<void(const Measurement&)>& report);

}  // namespace wearcast
