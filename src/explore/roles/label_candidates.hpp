#pragma once

#include "roles/row_changes.hpp"
#include "wearcast/explore/guesses.hpp"

namespace wearcast {

struct LabelCandidates {
  /// Columns that behave like a wear, a remaining life or a mark of faults.
  std::vector<LabelCandidate> likely;
  /// Others that could be predicted.
  std::vector<LabelCandidate> possible;
  /// See `Guesses::measured_wear`.
  std::vector<std::string> measured_wear;
};

/// Collective. Looks at the columns without a role. `within` has each column's changes within tools.
LabelCandidates find_label_candidates(const Communicator& comm, const Table& table, const Roles& roles,
                                      std::span<const RowChanges> within);

/// Collective. The longest less the shortest span of the order within a tool, as a share of the longest.
double spread_of_lives(const Communicator& comm, const Table& table, const Roles& roles);

}  // namespace wearcast
