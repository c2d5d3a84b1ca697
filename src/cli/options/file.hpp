// The options that say how to read data files.
#pragma once

#include "command.hpp"
#include "wearcast/io/read.hpp"

namespace wearcast::cli {

OptionGroup file_options();
ReadOptions read_options(const Arguments& arguments);

}  // namespace wearcast::cli
