#pragma once

#include "source.hpp"

namespace wearcast::io {

/// Collective. Checks the ranks' columns, and moves each row to the rank whose share it is in.
Source share_memory(const Communicator& comm, MemoryTable own_rows, const ReadOptions& options);

}  // namespace wearcast::io
