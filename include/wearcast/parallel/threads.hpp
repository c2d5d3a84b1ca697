#pragma once

#include <functional>

#include "wearcast/parallel/communicator.hpp"

namespace wearcast {

/// Runs `work` on so many ranks, which are threads of this process and need no MPI. The caller is rank 0.
/// It calls `poll` about ten times a second. An exception from that, or from any rank, stops all ranks at
/// their next collective call, and is then thrown here.
void run_on_threads(int ranks, const std::function<void(const Communicator&)>& work,
                    const std::function<void()>& poll = {});

}  // namespace wearcast
