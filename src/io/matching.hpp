#pragma once

#include <span>
#include <string>
#include <vector>

#include "source.hpp"
#include "wearcast/io/read.hpp"

namespace wearcast::io {

/// In order of first appearance. Names that differ only in letter case are one, unless a file has both.
std::vector<std::string> all_column_names(std::span<const Source> sources);

struct MatchedColumn {
  ColumnRequest request;
  /// The column's position in each file.
  std::vector<std::size_t> positions;
};

/// Throws an input error that names the first file to lack a column.
std::vector<MatchedColumn> match_columns(std::span<const Source> sources,
                                         std::span<const ColumnRequest> requests);

/// Throws an input error if the files' rows of units disagree on the column.
void check_units(std::span<const Source> sources, const MatchedColumn& column);

}  // namespace wearcast::io
