// Columns on their way between NumPy and the library. All of these need the GIL.
#pragma once

#include <pybind11/numpy.h>
#include <pybind11/stl.h>

#include "wearcast/io/memory_table.hpp"
#include "wearcast/table/table.hpp"

namespace wearcast::python {

namespace py = pybind11;

/// These two take a list of `_blocks.Block`, and refer to their arrays.
std::vector<ColumnView> views_of(const py::list& blocks);
MemoryTable table_of(const py::list& blocks);

std::size_t row_count(const MemoryTable& table);
/// These two need no GIL.
MemoryTable slice_of(const MemoryTable& table, std::size_t first, std::size_t rows);

py::array_t<double> array_of(Buffer<double> values);

/// Joins the ranks' shares. Each column becomes its name, values, levels or None, and clock.
py::list columns_of(std::vector<Table> shares);

}  // namespace wearcast::python
