#pragma once

#include <string>

#include "wearcast/io/read.hpp"

namespace wearcast::io {

/// Collective. Each row's file, by the shortest names that tell the files apart.
Column file_column(const Communicator& comm, const Table& table, const ColumnRequest& request);

}  // namespace wearcast::io
