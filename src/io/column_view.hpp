#pragma once

#include "cells/column_builder.hpp"
#include "wearcast/io/memory_table.hpp"

namespace wearcast::io {

/// Sets as many rows as the view has, from `first_row` on.
void set_cells(const ColumnView& view, std::size_t first_row, ColumnBuilder& builder);

/// A copy that can be sent to other ranks.
decltype(MemoryColumn::values) copy_of(const ColumnView& view);

}  // namespace wearcast::io
