#pragma once

// Decides which tool each row is from. Group columns name the tools where the data has them. Without those,
// each file is one tool, unless the roles make all rows one series.

#include <array>
#include <span>
#include <string>
#include <string_view>

#include "wearcast/dataset/problem.hpp"
#include "wearcast/features/design.hpp"

namespace wearcast {

/// The name of the one tool of a single series.
inline constexpr const char* kAllRows = "all rows";
/// The name of the column that `name_files_as_tools` adds.
inline constexpr const char* kFileColumn = "file";

/// Those of `kUsualGroup` that the data has. The column of the files' names stands in for `tool`, and so does
/// a field of their paths that names tools, unless it is the `order` or part of the `label`.
std::vector<std::string> usual_group(const DataFiles& files, const std::string& order = {},
                                     std::span<const std::string> label = {});

/// Turns the group "none" into one series, unless one of the data's `columns` has that name.
void settle_one_series(Roles& roles, std::span<const std::string> columns);

enum class ToolSource { columns, files, one_series };

/// A table that lacks one of the group columns is taken as one without a group.
ToolSource tool_source(const Table& table, const Roles& roles);

/// Collective. A text column that names the tool of each masked row, or of every row. An empty cell of a
/// group column is part of the name.
Column tools_of(const Communicator& comm, const Table& table, const Roles& roles, const RowMask& rows);
Column tools_of(const Communicator& comm, const Table& table, const Roles& roles);

/// Collective. For history terms and remaining lives, which must know every row's tool. Throws an input error
/// if a group column is absent or has an empty cell.
Column required_tools(const Communicator& comm, const Table& table, const Roles& roles);

/// Collective. What validation and early stopping hold out as a whole: the tools of the group columns, or
/// else files. The files of one series count too, since each is an unbroken stretch of it. Throws an input
/// error if a masked row has an empty group cell.
Column validation_units(const Communicator& comm, const Table& table, const Roles& roles,
                        const RowMask& rows);

/// Collective. The order column, if the roles name one. Throws an input error if it holds text or has a gap.
OptionalColumn order_of(const Communicator& comm, const Table& table, const Roles& roles);

/// Collective. If several files are one tool each, makes a column `kFileColumn` the group, so that output can
/// name them. That column comes first, unless the table has one already. Returns whether it did so.
bool name_files_as_tools(const Communicator& comm, Roles& roles, Table& table);

/// Adds the cell of one group column to a tool's name. Several cells are joined by "/", with a backslash
/// before any slash or backslash of their own. `position` counts from 0 among `count` cells.
void append_name_part(std::string& name, std::string_view cell, std::size_t position, std::size_t count);

}  // namespace wearcast
