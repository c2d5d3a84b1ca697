#pragma once

#include <span>

#include "dialect/sample.hpp"
#include "source.hpp"

namespace wearcast::io {

/// How the sampled rows write numbers. `source` has its separator and names. Throws an input error where a
/// column seems to have points between thousands.
Notation find_notation(const Source& source, std::span<const SampleLine> rows, const ReadOptions& options);

}  // namespace wearcast::io
