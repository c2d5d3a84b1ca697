#pragma once

// What the columns seem to be for, where the user has not said.

#include <string>
#include <vector>

#include "wearcast/dataset/problem.hpp"

namespace wearcast {

struct Guess {
  /// group, order, event or label.
  std::string role;
  std::string value;
  /// Follows "is guessed".
  std::string reason;
};

struct Guesses {
  std::vector<Guess> made;
  /// The one given, or else of the guessed label and `.`. It is empty if no column could be a label.
  std::string formula;
  /// Whether nothing speaks for that label, so that it only holds the place of one.
  bool label_is_arbitrary = false;
  /// The columns that go up by 1 from row to row.
  std::vector<std::string> counters;
};

/// Collective. Fills in the roles that are empty, by the columns' names and by how they change from row to
/// row. `formula` may be empty.
Guesses guess_roles(const Communicator& comm, const Table& table, const std::string& formula, Roles& roles);

enum class Outcome { none, life, target, failure, wear };

/// What a column of this name seems to record.
Outcome outcome_named(std::string_view name);

}  // namespace wearcast
