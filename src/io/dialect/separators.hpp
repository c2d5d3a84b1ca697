#pragma once

#include <vector>

#include "dialect/sample.hpp"
#include "wearcast/io/read.hpp"

namespace wearcast::io {

/// The separators that could have made the sample, likeliest first. There is at least one.
std::vector<char> possible_separators(const std::string& path, const Sample& sample,
                                      const ReadOptions& options);

}  // namespace wearcast::io
