#pragma once

// Units are what a split keeps whole. Each function gives a text column that names the unit of every masked
// row.

#include <span>
#include <string>

#include "wearcast/core/random.hpp"
#include "wearcast/table/table.hpp"

namespace wearcast {

/// The values of `columns`, joined by "/", with a backslash before any of their own. Throws an input error if
/// a masked row lacks one, unless it `allows_gaps`.
Column units_by_columns(const Communicator& comm, const Table& table, const RowMask& rows,
                        std::span<const std::string> columns, bool allows_gaps = false);

Column units_by_file(const Communicator& comm, const Table& table, const RowMask& rows);

/// One class's rows, which a split shares out on their own.
struct Stratum {
  /// This rank's rows of the class.
  std::vector<std::size_t> rows;
  /// Their positions among the class's rows on all ranks.
  Share sequence;
};

/// The masked rows by class, or all in one if there are no `classes`.
std::vector<Stratum> strata(const Communicator& comm, std::span<const double> labels, const RowMask& rows,
                            std::size_t classes);

/// The units in a seeded order. Each one's place depends on its name alone.
std::vector<std::size_t> shuffled_units(const Column& units, const Random& random);

}  // namespace wearcast
