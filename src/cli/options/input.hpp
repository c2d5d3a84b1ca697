// The options that say which rows a command takes.
#pragma once

#include "command.hpp"
#include "wearcast/api/data_source.hpp"

namespace wearcast::cli {

OptionGroup input_options();
Option remaining_option();
DataSource data_source(const Arguments& arguments);

}  // namespace wearcast::cli
