#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace wearcast {

/// The instruction sets that this build has kernels for and this CPU runs, best first. All give the same
/// results.
const std::vector<std::string>& simd_targets();

/// The instruction set in use: the best, unless `use_simd_target` chose another.
const std::string& simd_target();

/// Throws an input error unless the name is among `simd_targets`.
void use_simd_target(std::string_view name);

}  // namespace wearcast
