#pragma once

#include "wearcast/dataset/labels.hpp"

namespace wearcast {

/// Collective. Throws an input error unless any entry ages and last good inspections fit the labels.
void check_partly_seen_lives(const Communicator& comm, const Dataset& data);

}  // namespace wearcast
