// The tables beside the data, which each rank reads whole.
#pragma once

#include <string>

#include "wearcast/core/error.hpp"
#include "wearcast/io/read.hpp"

namespace wearcast::io {

struct SmallTable {
  /// Reading it is not collective.
  DataFiles file;
  std::size_t rows = 0;
};

/// Collective. The table has its own dialect, and shares with the data only what `options` say of values.
/// `option` names the table in messages. Throws an input error past the limits.
SmallTable open_small_table(const Communicator& comm, std::string_view option, const std::string& path,
                            const ReadOptions& options);

/// Times or numbers if all its cells are, and otherwise text.
Column read_key_column(const DataFiles& table, const std::string& name);

Error clocks_differ_error(const std::string& path, const std::string& column);

}  // namespace wearcast::io
