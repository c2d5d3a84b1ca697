#pragma once

#include <functional>

#include "wearcast/parallel/communicator.hpp"

namespace wearcast {

/// Runs `program` between MPI's start and end, and returns its exit status.
/// An exception becomes one message on standard error and ends every rank.
int run_with_mpi(const std::function<int(const Communicator& world)>& program);

}  // namespace wearcast
