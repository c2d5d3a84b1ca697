// The options of reading may be about the raw files, the fields of their paths or the joined tables.
#pragma once

#include "wearcast/io/read.hpp"

namespace wearcast::extraction {

/// The options for one raw file, without those that add columns.
ReadOptions for_one_file(ReadOptions reading);

/// Collective. Opens the extracted rows, which are on rank 0, with the joins and the failures. `reading` is
/// how the raw files were read, whose columns are `raw_names`. `trained` is about the table.
DataFiles open_table(const Communicator& comm, MemoryTable table, const ReadOptions& reading,
                     const std::vector<std::string>& raw_names, SavedReading trained);

}  // namespace wearcast::extraction
