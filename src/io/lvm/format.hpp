#pragma once

#include "formats.hpp"

namespace wearcast::io {

bool is_lvm(FileStart& file);
Source inspect_lvm(FileStart& file);
RowCount count_lvm_rows(const Source& source);
RowNotes read_lvm(const RowRequest& request);

}  // namespace wearcast::io
