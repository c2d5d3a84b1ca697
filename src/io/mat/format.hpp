#pragma once

#include "formats.hpp"

namespace wearcast::io {

/// MATLAB's default format, which save writes with -v6 or -v7. That of -v7.3 is HDF5.
bool is_mat(FileStart& file);
Source inspect_mat(FileStart& file);
RowNotes read_mat(const RowRequest& request);

}  // namespace wearcast::io
