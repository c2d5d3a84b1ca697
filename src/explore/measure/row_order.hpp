#pragma once

#include "wearcast/explore/exploration.hpp"

namespace wearcast {

/// Collective. `order` may be null.
UnsortedRows find_unsorted_rows(const Communicator& comm, const Table& table, const Column& tools,
                                const Column* order, const Exploration& found);

}  // namespace wearcast
