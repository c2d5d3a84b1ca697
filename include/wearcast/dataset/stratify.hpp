#pragma once

#include <span>
#include <vector>

#include "wearcast/dataset/labels.hpp"

namespace wearcast {

/// Collective. `parts[i]` is the part of the unit `sequence[i]`. Assigns those parts anew, each to as many
/// units as before, so that every part has about its share of each class's rows.
void balance_classes(const Communicator& comm, const Dataset& data, const Column& units,
                     std::span<const std::size_t> sequence, std::span<double> parts);

}  // namespace wearcast
