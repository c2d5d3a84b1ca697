#pragma once

#include <span>

#include "dialect/sample.hpp"

namespace wearcast::io {

/// Columns may be named by frequencies, positions, sensor numbers or dates. Returns what sets the first line
/// apart from the others as such a header would be, or null if it looks like a row.
const char* sign_of_numeric_names(std::span<const SampleLine> lines);

}  // namespace wearcast::io
