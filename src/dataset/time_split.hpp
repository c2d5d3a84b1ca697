#pragma once

#include "wearcast/dataset/split.hpp"

namespace wearcast {

/// Collective. Cuts the masked rows into stretches of time. The first is only trained on, each fold is a
/// later one, and any test set is the last.
void split_by_time(const Communicator& comm, const Dataset& data, const RowMask& rows,
                   const SplitOptions& options, Split& split);

}  // namespace wearcast
