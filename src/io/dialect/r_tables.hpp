#pragma once

#include <span>

namespace wearcast::io {

/// Turns R's \" into "", which is as long.
void double_escaped_quotes(std::span<char> line);

}  // namespace wearcast::io
