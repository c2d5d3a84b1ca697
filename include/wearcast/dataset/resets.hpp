#pragma once

// Tools that follow each other without a name, and are told apart by their wear falling back. As an entry of
// the group, resets(VB, 40) stands for a column that numbers them.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "wearcast/dataset/problem.hpp"
#include "wearcast/table/series.hpp"

namespace wearcast {

struct Resets {
  std::string column;
  /// A new tool begins where the column falls by more than this. Without it, where it falls to under half.
  std::optional<double> fall;

  /// As the group spells it.
  std::string name() const;
};

/// Nothing if the entry of a group is an ordinary column.
std::optional<Resets> resets_named(std::string_view entry);

/// Matches the group's resets to the data's columns. A list of options splits resets(VB, 40) at its comma,
/// and this joins it again.
void resolve_resets(const DataFiles& files, std::vector<std::string>& group);

/// Collective. As `DataFiles::read`, but it also makes the column of the group's resets, if that is asked
/// for.
Table read_with_resets(const DataFiles& files, std::vector<ColumnRequest> requests, const Roles& roles,
                       ReadingReport* report = nullptr);

/// Collective. Numbers the tools from 1, within each value of the group's other columns.
Column tools_by_resets(const Communicator& comm, const Table& table, const Roles& roles,
                       const Resets& resets);

/// Collective. For each row that has a value, the one before it in its series, passing over gaps.
Buffer<double> values_before(const Series& series, std::span<const double> values);

}  // namespace wearcast
