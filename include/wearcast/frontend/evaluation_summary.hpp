#pragma once

#include "wearcast/api/evaluate.hpp"

namespace wearcast::frontend {

/// The scores, and those of each tool or episode, as text for people.
std::string evaluation_text(const Evaluation& found);

}  // namespace wearcast::frontend
