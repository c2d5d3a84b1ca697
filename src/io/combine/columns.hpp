// Making columns from cells that are not read straight from the data's files.
#pragma once

#include <functional>
#include <span>
#include <string>

#include "cells/column_builder.hpp"

namespace wearcast::io {

/// This rank's cells of one column.
struct LooseCells {
  std::size_t count = 0;
  std::function<void(std::size_t cell, ColumnBuilder&)> set;
  /// Starts a message about a cell.
  std::function<std::string(std::size_t cell)> locate;
};

/// Collective. Gives the cells the type and values that they would have in a file.
Column convert_cells(const Communicator& comm, ColumnRequest request, const GapMarks& gaps,
                     const ReadOptions& options, const LooseCells& cells, ReadingReport& report);

/// Collective. `whole` is the same on all ranks, and `rows` are positions in it, or missing.
Column take_rows(const Communicator& comm, const Column& whole, std::span<const double> rows);

/// Collective. A text that no row has would count as a category or a class.
void drop_unused_levels(const Communicator& comm, Column& column);

}  // namespace wearcast::io
