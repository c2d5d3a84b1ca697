#pragma once

// One tree of a model, with thresholds in the data's own units.

#include <string>

#include "wearcast/pipeline/pipeline.hpp"

namespace wearcast {

/// Indented, with a line for each branch.
std::string tree_text(const Pipeline& pipeline, std::size_t position);
/// In Graphviz's DOT language.
std::string tree_graph(const Pipeline& pipeline, std::size_t position);

}  // namespace wearcast
