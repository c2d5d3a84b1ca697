#pragma once

// Splits of the rows outside a study's test set. Both are collective.

#include "wearcast/dataset/split.hpp"

namespace wearcast {

/// Other folds of the same rows. `repeat` counts from 1. Throws an input error if the folds are not random.
Split repeated_split(const Communicator& comm, const Dataset& data, const Split& first, SplitOptions options,
                     std::int64_t repeat);

/// Folds of the same kind, of the rows that one of the `outer` folds is predicted from.
Split inner_split(const Communicator& comm, const Dataset& data, const Split& outer, SplitOptions options,
                  std::size_t fold);

}  // namespace wearcast
