#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "raw_columns.hpp"

namespace wearcast::extraction {

/// One column's cells in the rows of a cut.
struct CutColumn {
  /// Numbers or times.
  Buffer<double> values;
  /// Of text, only the first cell that is not empty is kept.
  std::string text;
  bool has_other_texts = false;
};

/// The rows that become one row of the table.
struct Cut {
  /// In its file, from 0.
  std::int64_t first_row = 0;
  /// That row as messages name it.
  std::string place;
  /// Counted from 1 for each value of the keys.
  std::int64_t window = 0;
  /// In the order of the requests.
  std::vector<CutColumn> columns;
};

struct UnusedRows {
  std::int64_t without_key = 0;
  std::int64_t after_last_window = 0;
};

/// Collective over the file's ranks. Each takes the cuts that begin in its share of the rows, reads the file
/// in pieces, and holds a cut only until it is whole. `take` must make no collective call. Adds to this
/// rank's `unused` rows.
void for_each_cut(const DataFiles& file, const RawColumns& columns, std::int64_t window, UnusedRows& unused,
                  const std::function<void(const Cut&)>& take);

}  // namespace wearcast::extraction
