#pragma once

#include "command.hpp"
#include "wearcast/api/dataset.hpp"

namespace wearcast::cli {

OptionGroup problem_options();
/// Leaves out the label's bounds, which `explore` ignores.
ProblemOptions problem_wanted(const Arguments& arguments);
std::optional<LabelBounds> bounds_wanted(const Arguments& arguments);

}  // namespace wearcast::cli
