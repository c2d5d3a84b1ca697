// The options that say which rows a command takes.
#pragma once

#include "wearcast/api/data_source.hpp"
#include "wearcast/frontend/options.hpp"

namespace wearcast::frontend {

OptionGroup input_options();
Option remaining_option();
DataSource data_source(const Arguments& arguments);

}  // namespace wearcast::frontend
