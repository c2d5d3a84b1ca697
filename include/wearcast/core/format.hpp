#pragma once

// fmt::format was in the small header until fmt 11, and the large one is slow to compile.
#include <fmt/core.h>
#if FMT_VERSION >= 110000
#include <fmt/format.h>
#endif
