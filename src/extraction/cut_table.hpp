#pragma once

#include "cut_row.hpp"

namespace wearcast::extraction {

struct CutTable {
  MemoryTable table;
  /// The plan's, with every column named as the rows have settled it.
  ExtractOptions options;
  /// Sentences on the columns that are no signals.
  std::vector<std::string> remarks;
};

/// The keys, the copied columns and the signals' features. There is at least one row.
CutTable table_of(const Plan& plan, std::span<const CutRow> rows);

}  // namespace wearcast::extraction
