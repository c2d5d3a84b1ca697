#pragma once

// What the columns seem to be for, where the user has not said.

#include <string>
#include <vector>

#include "wearcast/dataset/siblings.hpp"

namespace wearcast {

struct Guess {
  /// group, order, event, label or conditions.
  std::string role;
  std::string value;
  /// Completes the sentence "This column was chosen ...".
  std::string reason;
};

/// Something that the user may want to predict.
struct LabelCandidate {
  /// The left side of a formula.
  std::string label;
  /// Completes a sentence that starts with the label.
  std::string reason;
};

struct Guesses {
  std::vector<Guess> made;
  /// The given formula, or else `label ~ .` with the guessed label. Empty if no label is evident.
  std::string formula;
  /// The likeliest come first. The label itself is not among them.
  std::vector<LabelCandidate> label_candidates;
  /// Columns that rise steadily and resemble each other, as the wear of several cutting edges does.
  std::vector<std::string> measured_wear;
  /// The other measurements of the label, which `.` left out.
  std::vector<Sibling> siblings;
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
