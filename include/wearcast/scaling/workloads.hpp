#pragma once

#include <functional>
#include <span>
#include <string>

#include "wearcast/pipeline/pipeline.hpp"

namespace wearcast {

/// A fit whose scaling can be measured.
struct BenchWorkload {
  std::string name;
  /// It gets this fraction of the rows, so that all take about as long.
  double row_share = 1;
  /// Whether some labels are censored.
  bool has_events = false;
  /// A network is measured only on request.
  bool is_network = false;
  /// Collective. `tree_share` scales its usual numbers of trees or epochs. Rank 0 gets the text of all that
  /// was learned.
  std::function<std::string(const Communicator& comm, const Dataset& data, double tree_share)> run;
};

/// boosting, forest, aft, tune and the networks.
std::span<const BenchWorkload> workloads();

/// Nine features x1 to x9, a positive label y, `failed` and `tool`. A row depends on its identity alone.
Table generate_rows(const Share& share, const BenchWorkload& workload);
Problem generated_problem(const BenchWorkload& workload);

}  // namespace wearcast
