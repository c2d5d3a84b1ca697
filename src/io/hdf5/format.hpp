#pragma once

#include "formats.hpp"

namespace wearcast::io {

bool is_hdf5(FileStart& file);
Source inspect_hdf5(FileStart& file);
RowNotes read_hdf5(const RowRequest& request);
void write_hdf5(const Communicator& comm, const TableOutput& output);

}  // namespace wearcast::io
