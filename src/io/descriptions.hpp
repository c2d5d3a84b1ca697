// Telling users how their files were read.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "text/row_index.hpp"

namespace wearcast::io {

/// "text separated by semicolons, header in line 3, decimal commas, gzip"
std::string describe_format(const Source& source, const RowIndex& index);

/// What may not be as users think. Each kind is said once, however many files have it.
std::vector<std::string> remarks_on(std::span<const Source> sources, std::span<const RowIndex> indices);

}  // namespace wearcast::io
