#pragma once

#include <functional>

#include "wearcast/parallel/communicator.hpp"

namespace wearcast {

/// For a program's `main`: runs `program` between MPI_Init and MPI_Finalize, and returns its exit status.
/// It first sets Open MPI's environment variables. An exception is printed on standard error and ends all
/// ranks.
int run_with_mpi(const std::function<int(const Communicator& world)>& program);

}  // namespace wearcast
