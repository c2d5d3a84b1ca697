#pragma once

#include <span>
#include <vector>

#include "cells/column_builder.hpp"
#include "source.hpp"
#include "text/row_index.hpp"

namespace wearcast::io {

/// What a text file adds to the values of its rows.
struct TextNotes {
  /// Their rows are counted from the start of the file.
  std::vector<LineAnchor> anchors;
  /// The first line that does not split into the file's columns.
  Fault fault;
};

// Neither is collective. Each sets every row of every target, or throws an input error.
TextNotes read_text_rows(const Source& source, const RowIndex& index, FileRows rows,
                         std::span<const Target> targets);
void read_hdf5_rows(const Source& source, FileRows rows, std::span<const Target> targets);

}  // namespace wearcast::io
