// The options that say how to read data files.
#pragma once

#include "wearcast/frontend/options.hpp"
#include "wearcast/io/read.hpp"

namespace wearcast::frontend {

OptionGroup file_options();
ReadOptions read_options(const Arguments& arguments);

}  // namespace wearcast::frontend
