#pragma once

#include "formats.hpp"

namespace wearcast::io {

/// Any archive counts, so that `inspect_xlsx` can say what another kind is.
inline bool is_zip_archive(FileStart& file) { return file.bytes.starts_with("PK\x03\x04"); }
Source inspect_xlsx(FileStart& file);
RowCount count_xlsx_rows(const Source& source);
RowNotes read_xlsx(const RowRequest& request);

}  // namespace wearcast::io
