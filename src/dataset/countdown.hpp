#pragma once

#include <string>

#include "wearcast/dataset/problem.hpp"

namespace wearcast {

/// Collective. A column of remaining lives says nothing of a row's age, which scores need in order to allow
/// for censoring. If some tools are censored and the label's column counts down within each, this adds the
/// columns that `remaining` would. Returns the order column if the ages are in that, and otherwise nothing.
std::string add_countdown_ages(const Communicator& comm, const Problem& problem, Table& table);

}  // namespace wearcast
