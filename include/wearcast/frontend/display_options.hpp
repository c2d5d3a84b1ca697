#pragma once

#include "wearcast/dataset/display_names.hpp"
#include "wearcast/frontend/options.hpp"

namespace wearcast::frontend {

/// The options that name columns and give their units in a report.
OptionGroup display_options();
DisplayNames display_names_wanted(const Arguments& arguments);

}  // namespace wearcast::frontend
