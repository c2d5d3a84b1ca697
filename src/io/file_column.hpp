#pragma once

#include <string>

#include "wearcast/io/read.hpp"

namespace wearcast::io {

/// Each row's file, by the shortest names that tell the files apart. `table` needs only its share and files.
Column file_column(const Table& table, const ColumnRequest& request);

}  // namespace wearcast::io
