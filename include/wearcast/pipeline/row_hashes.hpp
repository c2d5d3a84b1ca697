#pragma once

// Tells whether a tool was in the training data. Its name cannot, since other data often uses the same names.

#include <cstdint>
#include <vector>

#include "wearcast/dataset/problem.hpp"

namespace wearcast {

/// A sample of the training rows, as hashes of the cells of their label and features.
struct RowHashes {
  /// Every training row with a lower hash is in the sample, and so is each tool's row with the lowest.
  std::int64_t limit = 0;
  /// Ascending. Each row has two: that of its cells, and that of its cells and its tool's name.
  std::vector<std::int64_t> hashes;
  /// The chance that a new row equals a training row, judged by how often those equal each other.
  double chance = 0;
};

/// Collective. `tools` names the tool of each masked row.
RowHashes hash_training_rows(const Communicator& comm, const Problem& problem, const Table& table,
                             const Column& tools, const RowMask& rows);

/// Collective. By tool, 1 if more of its masked rows equal training rows than chance explains. Rows of a
/// training tool of the same name say more than those of another.
std::vector<std::uint8_t> find_training_tools(const Communicator& comm, const RowHashes& trained,
                                              const Problem& problem, const Table& table, const Column& tools,
                                              const RowMask& rows);

}  // namespace wearcast
