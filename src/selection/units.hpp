#pragma once

// Units are what a split keeps whole. Each function gives a text column that names the unit of every masked
// row.

#include <span>
#include <string>

#include "wearcast/table/table.hpp"

namespace wearcast {

/// The values of `columns`, joined by "/", with a backslash before any of their own. Throws an input error if
/// a masked row lacks one.
Column units_by_columns(const Communicator& comm, const Table& table, const RowMask& rows,
                        std::span<const std::string> columns);

Column units_by_file(const Communicator& comm, const Table& table, const RowMask& rows);

}  // namespace wearcast
