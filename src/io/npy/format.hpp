#pragma once

#include "formats.hpp"

namespace wearcast::io {

inline bool is_npy(FileStart& file) { return file.bytes.starts_with("\x93NUMPY"); }
Source inspect_npy(FileStart& file);
RowNotes read_npy(const RowRequest& request);

}  // namespace wearcast::io
