#pragma once

// What the columns seem to be for, where the user has not said.

#include <string>
#include <vector>

#include "wearcast/dataset/problem.hpp"

namespace wearcast {

struct Guess {
  /// group, order, event, label or conditions.
  std::string role;
  std::string value;
  /// Completes the sentence "The group is guessed ...".
  std::string reason;
};

struct Guesses {
  std::vector<Guess> made;
  /// The given formula, or else `label ~ .` with the guessed label. Empty if no column could be a label.
  std::string formula;
  /// Whether the guessed label is only a placeholder.
  bool label_is_arbitrary = false;
  /// The columns that go up by 1 from row to row.
  std::vector<std::string> counters;
};

/// Collective. Fills in the roles that are empty, by the columns' names and by how they change from row to
/// row. `formula` may be empty.
Guesses guess_roles(const Communicator& comm, const Table& table, const std::string& formula, Roles& roles);

/// Collective. If no column names the tools, and the label or a wear falls back as at a change of tools, this
/// adds its `Resets` to the group and their column to the table.
std::optional<Guess> guess_tool_changes(const Communicator& comm, const Guesses& guesses, Roles& roles,
                                        Table& table);

enum class Outcome { none, life, target, failure, wear };

/// What a column of this name seems to record.
Outcome outcome_named(std::string_view name);

}  // namespace wearcast
