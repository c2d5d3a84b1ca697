// The log of an MTConnect adapter, as a table with the time, the name and the value of each reading.
#pragma once

#include "formats.hpp"

namespace wearcast::io {

/// Only for a pivot by the second and third column, since the lines could also be an ordinary table's.
bool is_adapter_log(FileStart& file);
Source inspect_adapter_log(FileStart& file);
RowCount count_adapter_readings(const Source& source);
RowNotes read_adapter_log(const RowRequest& request);

}  // namespace wearcast::io
