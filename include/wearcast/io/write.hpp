#pragma once

#include <filesystem>

#include "wearcast/table/table.hpp"

namespace wearcast {

/// Collective. Throws an input error unless `write_table` knows the extension and can write there.
void check_table_path(const Communicator& comm, const std::filesystem::path& path);

/// What a written table says of itself beside its cells.
struct TableNotes {
  /// As in `ReadingReport`.
  std::vector<std::string> spelled_numbers;
  /// As in `SavedReading`.
  std::string extraction;
};

/// Collective. Writes all ranks' rows as CSV, HDF5 or Parquet, by the extension. The file appears whole or
/// not at all, and its bytes do not depend on the number of ranks.
void write_table(const Communicator& comm, const Table& table, const std::filesystem::path& path,
                 const TableNotes& notes = {});

}  // namespace wearcast
