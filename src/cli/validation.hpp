// The options that choose a split, and the words that say what came of them.
#pragma once

#include "command.hpp"
#include "wearcast/dataset/split.hpp"

namespace wearcast::cli {

OptionGroup validation_options();
SplitOptions split_options(const Arguments& arguments);
void announce_split(const Communicator& world, const Split& split, const Roles& roles);

}  // namespace wearcast::cli
