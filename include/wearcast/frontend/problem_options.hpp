#pragma once

#include "wearcast/api/dataset.hpp"
#include "wearcast/frontend/options.hpp"

namespace wearcast::frontend {

OptionGroup problem_options();
/// Leaves out the label's bounds, which `explore` ignores.
ProblemOptions problem_wanted(const Arguments& arguments);
std::optional<LabelBounds> bounds_wanted(const Arguments& arguments);

}  // namespace wearcast::frontend
