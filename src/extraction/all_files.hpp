#pragma once

#include "cut_row.hpp"

namespace wearcast::extraction {

struct MeasuredCuts {
  /// In the order of the input.
  std::vector<CutRow> rows;
  UnusedRows unused;
  /// What the readers had to say.
  std::vector<std::string> remarks;
};

/// Collective. Shares the plan's files out among the ranks. The result is on rank 0.
MeasuredCuts measure_files(const Communicator& comm, const Plan& plan, const ReadOptions& reading);

}  // namespace wearcast::extraction
