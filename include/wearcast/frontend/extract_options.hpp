#pragma once

#include "wearcast/api/extract.hpp"
#include "wearcast/frontend/options.hpp"

namespace wearcast::frontend {

std::vector<OptionGroup> extract_options();
ExtractOptions extract_wanted(const Arguments& arguments);

}  // namespace wearcast::frontend
