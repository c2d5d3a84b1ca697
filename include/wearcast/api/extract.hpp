#pragma once

#include "wearcast/api/data_source.hpp"
#include "wearcast/extraction/options.hpp"
#include "wearcast/io/write.hpp"

namespace wearcast {

struct ExtractedTable {
  /// This rank's share of the rows, one for each cut. Its `files` are the raw ones.
  Table table;
  /// For `write_table`. A model that is trained on the written table then scores raw files.
  TableNotes notes;
};

/// Turns files of raw signals into one row for each file, each value of `options.by`, or each window.
ExtractedTable extract(const DataSource& source, const ExtractOptions& options = {},
                       const Context& context = {});

}  // namespace wearcast
