// Telling users how their files were read.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "source.hpp"

namespace wearcast::io {

/// "text separated by semicolons, header in line 3, decimal commas, gzip"
std::string describe_format(const Source& source);

/// What users may not expect. Each kind of remark is made once, however many files have it.
std::vector<std::string> remarks_on(std::span<const Source> sources);

}  // namespace wearcast::io
