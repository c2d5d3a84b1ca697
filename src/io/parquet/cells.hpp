#pragma once

#include <arrow/array.h>

#include "cells/column_builder.hpp"

namespace wearcast::io {

/// Strings, or a dictionary of them.
bool is_text_type(const arrow::DataType& type);
/// Whether `set_arrow_cells` takes the type.
bool is_cell_type(const arrow::DataType& type);

/// Sets the rows from `first` on to the array's values. `clock` is that of timestamps which state no zone.
/// Returns false for a value that cannot be right, such as a time thousands of years away.
[[nodiscard]] bool set_arrow_cells(const arrow::Array& array, Clock clock, ColumnBuilder& builder,
                                   std::size_t first);

}  // namespace wearcast::io
